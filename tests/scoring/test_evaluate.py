import json
import unicodedata

import pytest

from support import assert_refused, run_cli
from treeling import corpus, scoring

WORDS = corpus.from_words(["ёж", "ест", "свой", "ужин"], "s1")
GOLD = WORDS.annotated(
    upos=["NOUN", "VERB", "DET", "NOUN"],
    heads=[2, 0, 4, 2],
    deprels=["nsubj", "root", "det", "obj"],
)
SYSTEM = GOLD.annotated(
    upos=["NOUN", "VERB", "ADJ", "NOUN"],
    heads=[2, 0, 2, 2],
    deprels=["obj", "root", "det", "obj:x"],
)


@pytest.fixture
def evaluate(tmp_path):
    def run(gold, system, *options):
        (tmp_path / "gold").write_text(str(gold), encoding="utf-8")
        return run_cli("evaluate", tmp_path / "gold", "-", *options, stdin=str(system))

    return run


def test_json_holds_f1_in_percent(evaluate):
    scores = json.loads(evaluate(GOLD, SYSTEM, "--json").stdout)
    assert (scores["UPOS"], scores["UAS"], scores["LAS"], len(scores)) == (75, 75, 50, 13)
    assert scores == scoring.evaluate([GOLD], iter([SYSTEM]))


def test_token_lists_score_like_sentences():
    gold, system = ([corpus.to_tokenlist(sentence)] for sentence in (GOLD, SYSTEM))
    assert scoring.score(gold, system) == scoring.score([GOLD], [SYSTEM])


def test_the_table_has_a_row_for_each_metric(evaluate):
    assert "\nLAS        |     50.00 |     50.00 |     50.00 |     50.00\n" in (
        evaluate(GOLD, SYSTEM).stdout
    )


def test_partial_scores_leave_out_blank_gold():
    gold = GOLD.annotated(
        upos=["NOUN", "_", "DET", "_"], heads=[2, 0, None, 2], deprels=["nsubj", "root", "_", "_"]
    )
    system = SYSTEM.annotated(xpos=list("abcd"), feats=["Case=Nom"] * 4, lemmas=list("abcd"))
    assert scoring.evaluate([gold], [system], partial=True) == {
        **{"Tokens": 100, "Sentences": 100, "Words": 100},
        **{"UPOS": 50, "AllTags": 50, "UAS": 100, "LAS": 50, "CLAS": 50},
    }


def test_blank_features_count_only_on_tagged_words():
    gold = GOLD.annotated(upos=["NOUN", "VERB", "_", "_"], feats=["Case=Nom", "_", "_", "_"])
    system = SYSTEM.annotated(feats=["Case=Nom"] * 4)
    assert scoring.evaluate([gold], [system], partial=True)["UFeats"] == 50


def test_partial_scores_are_the_usual_ones_on_full_annotation():
    gold = GOLD.annotated(xpos=list("abcd"), feats=["Case=Nom", *"___"], lemmas=list("abcd"))
    assert scoring.score([gold], [SYSTEM], partial=True) == scoring.score([gold], [SYSTEM])


def test_blank_system_heads_are_wrong():
    assert scoring.evaluate([GOLD], [WORDS])["UAS"] == 0


def test_a_decomposed_file_scores_like_the_composed_one():
    decomposed = corpus.Sentence(unicodedata.normalize("NFD", str(SYSTEM)))
    assert scoring.evaluate([GOLD], [decomposed]) == scoring.evaluate([GOLD], [SYSTEM])


@pytest.mark.parametrize(
    ("gold", "system", "phrases"),
    [
        (GOLD, str(SYSTEM).replace("свой", "мой"), ["gold, line 5, has 'свой", "input, line 5"]),
        (f"{GOLD}{GOLD}", SYSTEM, ["gold, line 10", "standard input has ended"]),
        (GOLD, SYSTEM.annotated(heads=[2, 0, 4, 3]), ["standard input, line 5", "cycle"]),
        (WORDS, SYSTEM, ["gold, line 3: HEAD is blank", "--partial"]),
        (GOLD, "1\tёж\n", ["standard input, line 1", "10 columns"]),
        ("", "", ["gold: has no sentences"]),
    ],
)
def test_files_that_cannot_be_scored_are_refused(gold, system, phrases, evaluate):
    assert_refused(evaluate(gold, system), *phrases)
