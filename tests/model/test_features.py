"""FEATS, feature by feature."""

from collections import defaultdict
from itertools import product

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import tiny
from support import run_cli
from treeling import corpus
from treeling.corpus.confidence import read_confidence
from treeling.model.features import (
    SEEN_BONUS,
    FeatureGrid,
    FeatureInventory,
    feature_pairs,
    over_tags,
)

PAIRS = ["Case=Abs", "Case=Erg", "Number=Plur", "Number[psor]=Sing", "NumType=Card", "Tense=Past"]
BUNDLES = {
    "NOUN": ["Case=Abs|Number=Plur", "Case=Erg", "Number[psor]=Sing"],
    "VERB": ["Tense=Past"],
}


def test_features_are_written_in_uds_order():
    grid = FeatureGrid(PAIRS[::-1])
    assert grid.decode(grid.encode("|".join(PAIRS[:0:-1]))) == "|".join(PAIRS[1:])


@given(seed=st.integers(0, 1000), tag=st.sampled_from([0, 1]))
def test_the_choice_is_the_best_of_all_that_the_tag_allows(seed, tag):
    logits = 3 * torch.randn(1, len(PAIRS), generator=torch.Generator().manual_seed(seed))
    grid, seen = FeatureGrid(PAIRS), [*BUNDLES.values()][tag]
    allowed = {pair for feats in seen for pair in feature_pairs(feats)}

    def score(feats):
        own = sum(logits[0, PAIRS.index(pair)] for pair in feature_pairs(feats))
        return own + SEEN_BONUS * (feats in seen)

    everything = map(grid.decode, product(*(range(len(row)) for row in grid.rows)))
    best = max((each for each in everything if {*feature_pairs(each)} <= allowed), key=score)
    scores = FeatureInventory(PAIRS, [*BUNDLES], BUNDLES).eval()(logits, torch.tensor([tag]))
    assert grid.decode(scores.argmax(-1)[0].tolist()) == best


@pytest.mark.parametrize(
    ("of_chosen_tag", "is_allowed", "expected"), [(0.9, True, 1), (0.55, True, 0), (0.55, False, 1)]
)
def test_a_doubtful_word_gets_the_features_that_are_likeliest_over_its_tags(
    of_chosen_tag, is_allowed, expected
):
    # The chosen tag leans to value 1, and the other is sure of value 0 or of one that it alone has.
    chosen, other = [0.0, 1.0, -torch.inf], [9.0 * is_allowed, 0.0, 9.0 * (not is_allowed)]
    logits = torch.tensor([chosen, other])[:, None, None]
    scores = over_tags(logits, torch.tensor([[of_chosen_tag], [1 - of_chosen_tag]]))
    assert scores.argmax() == expected


def test_features_suit_a_given_tag(parser):
    allowed = defaultdict(set)
    for sentence in corpus.read(tiny.TRAIN):
        for tag, feats in zip(sentence.upos, sentence.feats, strict=True):
            allowed[tag].update(feature_pairs(feats))
    words = corpus.from_words(["Детето", "чете", "книга"], "1")
    for parsed in parser.annotate([words.annotated(upos=[tag] * 3) for tag in allowed], keep=True):
        found = {pair for feats in parsed.feats for pair in feature_pairs(feats)}
        assert found <= allowed[parsed.upos[0]]
        assert found or parsed.upos[0] not in ("NOUN", "VERB")


def test_a_question_mark_asks_for_one_words_features(model):
    gold = next(corpus.read(tiny.TRAIN))
    asked = gold.annotated(feats=["?", "_", *gold.feats[2:]])
    result = run_cli("parse", "-", "-m", model, "--keep", "--confidence", stdin=str(asked))
    [parsed] = corpus.from_text(result.stdout, "conllu")
    assert parsed.feats == [gold.feats[0], "_", *gold.feats[2:]]
    assert [each is None for each in read_confidence(parsed)["feats"]] == [False] + [True] * 4


def test_features_and_lemmas_are_surer_for_known_words(parser):
    known = next(corpus.read(tiny.TRAIN))
    unknown = corpus.from_words(["Жужето", "щрака", "мъхова", "фуга"], "1")
    sure, unsure = map(read_confidence, parser.annotate([known, unknown], confidence=True))
    for column in ("feats", "lemmas"):
        assert min(unsure[column]) < min(sure[column])
