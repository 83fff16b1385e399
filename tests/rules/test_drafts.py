"""Drafts obey the rules, even those of a model that has hardly learned anything."""

import random

import pytest

import tiny
import treeling
from official import official_errors, sentence_of
from treeling import corpus
from treeling.rules import Rules

GOLD = list(corpus.read(tiny.TRAIN))
FORMS = [form for sentence in GOLD for form in sentence.forms]


def word_salad(lengths):
    generator = random.Random(0)
    return [
        sentence_of(*generator.choices(FORMS, k=length), sent_id=number)
        for number, length in enumerate(lengths)
    ]


@pytest.fixture(scope="module")
def novice(train):
    return train()


def without_rules(parser):
    plain = treeling.Parser(parser.model)
    plain.decoder = None
    return plain


@pytest.mark.parametrize("name", ["novice", "parser"])
def test_drafts_pass_the_validator(name, request):
    parser, sentences = request.getfixturevalue(name), word_salad([*range(1, 30), 150])
    assert any(official_errors(without_rules(parser).drafts(sentences)))
    assert not any(official_errors(parser.drafts(sentences)))


def test_a_draft_does_not_depend_on_its_batch(parser):
    sentences = word_salad([1, 2, 3, 4, 5, 8, 13, 21, 34])
    alone = [str(parser.drafts([sentence])[0]) for sentence in sentences]
    assert [*map(str, parser.drafts(sentences))] == alone


def test_given_cells_win_over_the_rules(parser):
    given = sentence_of("Иван NOUN 2 advmod", "пие _ _ _", "чай _ 2 obj", "чай _ 2 obj", ". _ _ _")
    [draft] = parser.drafts([given], keep=True)
    assert (draft.upos[0], draft.heads[0], draft.deprels[0]) == ("NOUN", 2, "advmod")
    assert draft.deprels[2:4] == ["obj", "obj"]
    assert official_errors([draft]) == [{"rel-upos-advmod", "too-many-objects"}]


def test_blank_cells_are_filled_to_suit_the_given_ones(novice):
    generator, given = random.Random(0), []

    def some(cells, blank):
        return [generator.choice([cell, blank]) for cell in cells]

    for gold in GOLD:
        cells = {name: some(getattr(gold, name), "_") for name in ("upos", "deprels")}
        given.append(gold.annotated(heads=some(gold.heads, None), **cells))
    drafts = novice.drafts(given, keep=True)
    for before, after in zip(given, drafts, strict=True):
        for name in ("upos", "heads", "deprels"):
            pairs = zip(getattr(before, name), getattr(after, name), strict=True)
            assert all(old in ("_", None, new) for old, new in pairs)
    assert any(official_errors(without_rules(novice).drafts(given, keep=True)))
    assert not any(official_errors(drafts))


def test_a_given_tree_is_labelled_within_the_rules(novice):
    labelled = novice.relabel(GOLD)
    assert [each.heads for each in labelled] == [each.heads for each in GOLD]
    assert any(map(Rules().violations, without_rules(novice).relabel(GOLD)))
    assert not any(map(Rules().violations, labelled))


def test_a_saved_model_breaks_the_rule_that_its_treebank_does(train, tmp_path, caplog):
    habits = [
        sentence_of(f"{noun} NOUN 2 advmod", "спи VERB 0 root", sent_id=noun)
        for noun in sorted(set(FORMS))[:12]
    ]
    corpus.write(habits, tmp_path / "habits.conllu")
    settings = {"training.steps": 30, "training.learning_rate": 0.02}
    train(tmp_path / "habits.conllu", tmp_path / "model", settings)
    [draft] = treeling.load(tmp_path / "model").drafts(habits[:1])
    assert (draft.upos, draft.deprels) == (["NOUN", "VERB"], ["advmod", "root"])
    assert caplog.text.count("often breaks UD's rule") == caplog.text.count("rel-upos-advmod") == 1


@pytest.mark.parametrize("setting", ["decoding.rules", "decoding.inventory"])
def test_either_setting_keeps_the_inventory_out_of_a_model(setting, train, novice):
    parser = train(settings={setting: False, "training.steps": 1})
    assert parser.model.rules == Rules() != novice.model.rules
    assert bool(parser.decoder) == (setting == "decoding.inventory")
