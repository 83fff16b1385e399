"""The checker agrees with the official validator, and learns which rules a treebank follows."""

import random

import pytest

from official import official_errors, sentence_of
from treeling.rules import RULE_NAMES, Rules

TAGS = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X"
RELATIONS = (
    "acl advmod advmod appos aux case cc clf compound conj cop csubj det det discourse expl fixed "
    "flat goeswith iobj mark nmod nsubj nsubj:outer nsubj:pass nummod obj obj obl obl obl:tmod "
    "parataxis punct punct punct punct reparandum root"
)
FEATS = ["_", "_", "ExtPos=ADV", "ExtPos=PROPN", "Polarity=Neg", "Poss=Yes", "Typo=Yes"]
MISC = ["_", "_", "_", "SpaceAfter=No", "Subject=Outer"]


def random_sentence(generator, number):
    choice, order = generator.choice, generator.sample(range(1, 7), 6)
    heads = {word: choice(order[:at]) if at else 0 for at, word in enumerate(order)}
    words = []
    for word, head in sorted(heads.items()):
        relation = choice(RELATIONS.split() if head else ["root", "root", "root", "dep"])
        feats = choice(FEATS) if word > 1 else "Case=Nom"
        tag = choice(TAGS.split())
        words.append(f"w {tag} {head} {relation} {feats} {choice('w_')} {choice(MISC)}")
    return sentence_of(*words, sent_id=number)


def test_the_checker_finds_just_what_the_validator_does():
    generator = random.Random(0)
    sentences = [random_sentence(generator, number) for number in range(600)]
    official = official_errors(sentences)
    assert set().union(*official) == set(RULE_NAMES)
    for sentence, expected in zip(sentences, official, strict=True):
        found = {violation.rule for violation in Rules().violations(sentence)}
        if "goeswith-gap" in expected:  # the two differ on what else is wrong with such a group
            unsure = {"goeswith-nospace", "leaf-goeswith"}
            found, expected = found - unsure, expected - unsure
        assert found == expected, str(sentence)


def test_a_violation_names_its_word_its_column_and_the_other_word():
    sentence = sentence_of("a NOUN 3 obj", "b NOUN 3 obj", "c VERB 0 root")
    [violation] = Rules().violations(sentence)
    assert violation == (1, "deprels", "too-many-objects", "a word has at most one object", 0)


@pytest.mark.parametrize(
    "words",
    [
        ["a _ 2 det", "b NOUN _ _", "c PUNCT _ _"],
        ["a PUNCT 3 punct", "b NOUN 4 nmod", "c NOUN 4 nmod", "d NOUN 2 nmod"],  # a cycle
        ["a n 2 det", "b VERB 0 root", "c PUNCT 2 comp:obj"],
    ],
)
def test_blank_cells_cycles_and_other_labels_break_no_rule(words):
    assert Rules().violations(sentence_of(*words)) == []


def test_a_rule_is_off_only_if_it_is_plainly_not_followed():
    valid = sentence_of("a ADV 2 advmod", "b VERB 0 root")
    broken = sentence_of("a NOUN 2 advmod", "b VERB 0 root")
    assert Rules.learn([broken] * 3).off == ()
    assert Rules.learn([broken] * 10 + [valid] * 90).off == ()
    rules = Rules.learn([broken] * 10 + [valid] * 10)
    assert rules.off == ("rel-upos-advmod",)
    assert rules.violations(broken) == []


def test_another_scheme_has_none_of_the_rules():
    other = sentence_of("a PRON 2 subj", "b VERB 0 root", "c NOUN 2 det")
    assert Rules.learn([other]).off == ()
    assert Rules.learn([other], is_ud=False).off == tuple(sorted(RULE_NAMES))
    assert Rules.learn([other] * 10).off == tuple(sorted(RULE_NAMES))
