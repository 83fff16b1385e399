"""Without a model, the treebank's own patterns put a slip first, and say what was meant."""

import pytest

import tiny
from treeling import corpus
from treeling.auditing.evidence import Place
from treeling.auditing.ranking import THRESHOLD, collect_evidence, rank
from treeling.rules import Rules

CLEAN = [
    each.annotated(deprels=[name.replace("obl", "obl:agr") for name in each.deprels])
    for each in corpus.read(tiny.TRAIN)
]


def findings(sentences, *, is_ud=True):
    rules = Rules.learn(sentences, is_ud=is_ud)
    ranked = rank(sentences, collect_evidence(sentences, rules), rules)
    return [each for each in ranked if each.probability >= THRESHOLD]


def with_cell(sentences, number, word, column, value):
    cells = getattr(sentences[number], column)
    cells[word] = value
    changed = sentences[number].annotated(**{column: cells})
    return [*sentences[:number], changed, *sentences[number + 1 :]]


@pytest.mark.parametrize(
    ("number", "word", "column", "slip", "reason"),
    [
        (1, 0, "feats", "Defnite=Def|Gender=Fem|Number=Sing", "Defnite=Def occurs once"),
        (1, 0, "feats", "Definite=Def|Gender=Fem|Number=Sign", "Number=Sign occurs once"),
        (1, 3, "deprels", "obl:arg", "obl:arg occurs once"),
        (0, 0, "lemmas", "деете", ""),
        (0, 3, "lemmas", "кнгиа", ""),
        (0, 3, "upos", "VERB", "this form"),
    ],
)
def test_a_slip_comes_first_with_its_correction(number, word, column, slip, reason):
    first = findings(with_cell(CLEAN, number, word, column, slip))[0]
    assert first.place[:3] == (number, word, column)
    assert first.rival.value == getattr(CLEAN[number], column)[word]
    assert reason in first.rival.reason


def test_a_clean_treebank_has_no_likely_slip():
    assert sum(each.deprels.count("iobj") for each in CLEAN) == 1  # a letter away from obj
    assert all(each.probability < 0.5 for each in findings(CLEAN))


def test_a_breach_of_a_rule_is_listed_with_the_rule_unless_the_labels_are_not_uds():
    sentences = with_cell(CLEAN, 0, 3, "deprels", "nsubj")
    [breach] = Rules().violations(sentences[0])
    assert findings(sentences)[0].rival.reason == breach.message
    assert breach.message not in {each.rival.reason for each in findings(sentences, is_ud=False)}


def test_a_misspelt_tag_of_the_users_own_is_found():
    first = findings(with_cell(CLEAN, 4, 0, "upos", "NUON"), is_ud=False)[0]
    assert (first.place[:3], first.rival.value) == ((4, 0, "upos"), "NOUN")


def test_a_gloss_speaks_against_a_tag():
    def treebank(is_glossed):
        words = [corpus.from_words([letter * 3], letter) for letter in "abcdefghijkl"]
        tags, glosses = ["VERB"] * 7 + ["NOUN"] * 5, ["dog"] + ["run"] * 6 + ["dog"] * 5
        return [
            each.annotated(upos=[tag], misc=[f"Gloss={gloss}" if is_glossed else "_"])
            for each, tag, gloss in zip(words, tags, glosses, strict=True)
        ]

    firsts = []
    for sentences in (treebank(True), treebank(False)):
        firsts.append(rank(sentences, collect_evidence(sentences, Rules()), Rules())[0])
    assert firsts[0].rival == ("NOUN", "this gloss has that in 5 of 5 other places")
    assert firsts[0].probability > 3 * firsts[1].probability


@pytest.mark.parametrize(
    ("column", "common", "rare", "is_slip"),
    [
        ("upos", "adv", "adj", False),
        ("upos", "adv", "Adv", True),
        ("deprels", "comp:obj", "comp:obl", False),
        ("deprels", "comp:obj", "comp:ojb", True),
    ],
)
def test_a_rare_label_that_borrows_a_name_of_uds_is_no_near_copy(column, common, rare, is_slip):
    words = corpus.from_words([*"abcdefgh"], "s").annotated(**{column: [rare, *[common] * 7]})
    evidence = collect_evidence([words], Rules.learn([words], is_ud=False))
    assert ("near-copy" in evidence[Place(0, 0, column)].features) == is_slip
