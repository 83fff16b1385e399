"""Gold files with blank cells or with drafts."""

import json
from random import Random

import pytest

import treeling
from scoring.random_analyses import pieces, random_sentence
from support import run_cli
from treeling import corpus, scoring
from treeling.corpus import drafts

WORDS = corpus.from_words(["ёж", "ест", "свой", "ужин"], "s1")
GOLD = WORDS.annotated(
    lemmas=list("abcd"),
    upos=["NOUN", "VERB", "DET", "NOUN"],
    xpos=list("nvdn"),
    feats=["Case=Nom", *"___"],
    heads=[2, 0, 4, 2],
    deprels=["nsubj", "root", "det", "obj"],
)
SYSTEM = GOLD.annotated(heads=[2, 0, 2, 3])
DRAFT = drafts.with_draft_mark(SYSTEM)
GAPPY = GOLD.annotated(
    upos=["NOUN", "_", "_", "NOUN"], xpos=list("____"), deprels=["nsubj", "root", "_", "obj"]
)
MODES = [[], ["--json"], ["--details"], ["--by-collapse", "myv"]]


@pytest.fixture
def evaluate(tmp_path):
    def run(gold, system, *options):
        corpus.write(gold, path := tmp_path / f"gold{len(gold)}")
        return run_cli("evaluate", path, "-", *options, stdin="".join(map(str, system)))

    return run


@pytest.mark.parametrize("options", MODES)
def test_the_command_leaves_out_drafts_and_names_blank_columns(evaluate, options):
    mixed = evaluate([DRAFT, GAPPY, DRAFT], [SYSTEM] * 3, *options)
    assert mixed.stdout == evaluate([GAPPY], [SYSTEM], *options).stdout != ""
    assert f"2 of 3 sentences. {drafts.HOW_TO_CHECK}" in mixed.stderr
    assert "4 scored words: UPOS in 2, XPOS in all, FEATS in 2, DEPREL in 1." in mixed.stderr
    assert mixed.stderr.count("--partial") == 1


def test_blanks_keep_their_official_score(caplog):
    scores = scoring.evaluate([GAPPY.annotated(lemmas=list("____"))], [GOLD])
    assert (scores["UPOS"], scores["LAS"], scores["Lemmas"]) == (50, 75, 100)
    assert "LEMMA in all, UPOS in 2" in caplog.text


def test_full_gold_and_partial_scores_are_silent(caplog):
    scoring.evaluate([GOLD], [DRAFT])
    scoring.evaluate([GAPPY], [SYSTEM], partial=True)
    assert caplog.text == ""


def test_drafts_alone_give_agreement(evaluate):
    result = evaluate([DRAFT], [GOLD], "--json")
    assert json.loads(result.stdout)["UAS"] == 50
    assert "agreement of two parses, not accuracy" in result.stderr


def test_a_corrected_draft_is_gold():
    corrected = DRAFT.annotated(heads=GOLD.heads)
    assert scoring.score([corrected, DRAFT], [SYSTEM] * 2) == scoring.score([GOLD], [SYSTEM])


def test_a_draft_may_lack_heads():
    tagged = drafts.with_draft_mark(WORDS.annotated(upos=GOLD.upos))
    assert scoring.evaluate([tagged, GOLD], [GOLD, SYSTEM])["UAS"] == 50


@pytest.mark.parametrize("partial", [False, True])
def test_drafts_change_no_figure_however_the_system_cuts_them(partial):
    random = Random(0)

    def result(text):
        sentences = pieces(random, pieces(random, text, 0.7), 0.2)
        return [corpus.Sentence(random_sentence(random, tokens, 0.4)) for tokens in sentences]

    for _ in range(10):
        gold, system, checked_gold, checked_system = [], [], [], []
        for is_checked in random.sample([True, True, False, False, False], 5):
            text = "".join(random.choices("aAя", k=12))
            ours, theirs = result(text), result(text)
            gold += ours if is_checked else map(drafts.with_draft_mark, ours)
            system += theirs
            if is_checked:
                checked_gold += ours
                checked_system += theirs
        assert treeling.break_down(gold, system, partial=partial) == treeling.break_down(
            checked_gold, checked_system, partial=partial
        )


def test_what_reaches_into_checked_text_counts():
    def chain(text):
        words = text.split()
        return corpus.from_words(words, 1).annotated(heads=[*range(len(words))])

    gold = [chain("a b"), *(drafts.with_draft_mark(chain(text)) for text in ("c d", "e f"))]
    scores = scoring.score(gold, [chain("a bc"), chain("de f")])
    assert scores["Words"][:3] == scores["Tokens"][:3] == (1, 2, 2)
    assert scores["Sentences"][:3] == (0, 1, 1)
