import json
import statistics

import pytest
from hypothesis import given
from hypothesis import strategies as st

import tiny
import treeling
from support import run_cli
from treeling import corpus
from treeling.training.folds import kfold


@given(st.lists(st.sampled_from("abcdefgh")), st.integers(2, 4), st.integers())
def test_folds_share_no_sentence_and_lose_none(words, folds, seed):
    sentences = [corpus.from_words([word], i) for i, word in enumerate([*"abcd", *words])]
    parts = kfold(sentences, folds, seed)
    assert sorted(int(s.sent_id) for part in parts for s in part) == list(range(len(sentences)))
    distinct = [{sentence.forms[0] for sentence in part} for part in parts]
    assert all(distinct)
    assert sum(map(len, distinct)) == len(set().union(*distinct))


def test_the_command_gives_each_fold_and_their_spread(encoder):
    options = ["--encoder", encoder, "--folds", 3, "--json", *tiny.set_options()]
    scores = json.loads(run_cli("crossval", tiny.TRAIN, *options).stdout)
    assert "XPOS" not in scores
    folds = scores["LAS"]["folds"]
    assert len(folds) == 3
    assert scores["LAS"]["mean"] == pytest.approx(statistics.mean(folds))
    assert scores["LAS"]["sd"] == pytest.approx(statistics.stdev(folds))
    assert scores == treeling.crossval(tiny.TRAIN, 3, encoder=encoder, settings=tiny.SETTINGS)


@pytest.mark.parametrize("folds", [1, 9])
def test_impossible_folds_are_refused(folds):
    with pytest.raises(treeling.InputError, match="8 different sentences"):
        treeling.crossval(tiny.TEST, folds)
