"""A treebank's own habits tip the decoder's choices. The scores here are written out."""

import pytest
import torch

from official import official_errors, sentence_of
from treeling.model.constraints import Part
from treeling.model.labels import Vocabulary, write_labels
from treeling.model.rule_decoder import RuleDecoder
from treeling.model.scores import Scores
from treeling.rules import Rules

TAGS = ("VERB", "NOUN", "AUX", "ADP")
RELATIONS = ("obl", "obl:arg", "obj", "nsubj", "aux", "advmod", "xcomp")


def decoded(rules, form, tags, relations, feats="_"):
    """The first word's tag and relation in "FORM go", given the logits of its likely labels."""

    def logits(labels, *words):
        return torch.tensor([[word.get(label, -9.0) for label in labels] for word in words])

    labels = {"upos": TAGS, "deprels": RELATIONS, "feats": ("_", "ExtPos=ADV")}
    vocabulary = Vocabulary(labels=labels, spelling=(), has_trees=True)
    by_column = {
        "upos": logits(TAGS, tags, {"VERB": 9.0}),
        "feats": logits(labels["feats"], {feats: 0.0}, {"_": 0.0}),
    }
    arcs = torch.tensor([[[0, 0, 0], [0, -torch.inf, 50], [50, 0, -torch.inf]]])
    by_head = logits(RELATIONS, relations, {})[:, None]
    scores = Scores(
        torch.ones(1, 2, dtype=torch.bool),
        by_column,
        None,
        arcs,
        lambda heads: by_head.repeat(1, heads.size(1), 1),
    )
    sentence = sentence_of(form, "go")
    chosen = RuleDecoder(vocabulary, rules).decode(scores, [Part(sentence, 0, 2, False)]).labels
    parsed = write_labels(sentence, {c: ids.tolist() for c, ids in chosen.items()}, vocabulary)
    return parsed.upos[0], parsed.deprels[0]


def learned(*words, only):
    """One part of the rules of a treebank that has each word ten times, before a verb."""
    rules = Rules.learn([sentence_of(word, "go VERB 0 root") for word in words] * 10)
    return Rules(**{only: getattr(rules, only)})


def test_a_relation_that_the_treebank_always_gives_a_subtype_gets_it():
    word = "x", {"NOUN": 0.0}, {"obl": 1.0, "obl:arg": 0.0}
    assert decoded(Rules(), *word) == ("NOUN", "obl")
    assert decoded(learned("a NOUN 2 obl:arg", only="relations"), *word) == ("NOUN", "obl:arg")


def test_a_subtype_that_the_treebank_lacks_is_not_used():
    word = "x", {"NOUN": 0.0}, {"obl": 0.0, "obl:arg": 5.0}
    assert decoded(learned("a NOUN 2 obl", only="relations"), *word) == ("NOUN", "obl")


def test_an_unknown_word_is_seldom_an_auxiliary():
    rules = learned("has AUX 2 aux", only="auxiliaries")
    logits = {"AUX": 1.0, "VERB": 0.0}, {"aux": 0.0, "xcomp": -0.5}
    assert decoded(rules, "Has", *logits) == decoded(Rules(), "try", *logits) == ("AUX", "aux")
    assert decoded(rules, "try", *logits) == ("VERB", "xcomp")


def test_the_usual_arcs_settle_a_near_tie():
    rules = learned("a NOUN 2 obj", "b ADP 2 obl", only="arcs")
    word = "x", {"NOUN": 0.0}, {"obl": 0.3, "obj": 0.0}
    assert (decoded(Rules(), *word), decoded(rules, *word)) == (("NOUN", "obl"), ("NOUN", "obj"))


def test_an_external_tag_licenses_a_relation():
    word = "x", {"ADP": 0.0}, {"advmod": 3.0, "obl": 0.0}
    assert decoded(Rules(), *word) == ("ADP", "obl")
    assert decoded(Rules(), *word, feats="ExtPos=ADV") == ("ADP", "advmod")


def test_private_words_are_not_listed():
    sentences = [sentence_of("has AUX 3 aux", "555 AUX 3 cop", "go VERB 0 root")]
    rules = Rules.learn(sentences, is_private=str.isdigit)
    assert ([*rules.auxiliaries.lemmas], [*rules.copulas.lemmas]) == (["has"], [])


def fitted(parsed, rules=None, kept=None):
    vocabulary = Vocabulary(labels={"feats": ("_",)}, spelling=(), has_trees=True)
    return RuleDecoder(vocabulary, rules or Rules()).fit_morphology(parsed, {}, kept)[0]


@pytest.mark.parametrize(
    "words",
    [
        ["to ADV 0 root Degree=Pos today", "day X 1 goeswith Number=Sing day"],
        ["the DET 2 det ExtPos=ADV", "day NOUN 0 root"],
    ],
)
def test_lemmas_and_features_are_made_to_fit_the_tree_unless_they_are_given(words):
    parsed = sentence_of(*words)
    assert official_errors([parsed]) != [set()] == official_errors([fitted(parsed)])
    assert str(fitted(parsed, kept=parsed)) == str(parsed)


def test_an_auxiliary_gets_its_listed_lemma():
    parsed = sentence_of("has AUX 2 aux _ ha", "gone VERB 0 root _ go")
    rules = learned("has AUX 2 aux _ have", only="auxiliaries")
    assert fitted(parsed, rules).lemmas == ["have", "go"]
