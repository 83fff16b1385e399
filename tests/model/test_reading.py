"""A model reads words as it was trained to, and never changes the user's forms."""

import pytest

import treeling
from treeling.model.encoder.spec import EncoderSpec

PROPER = ["Котката", "сʼпи", "ЩОМ", "।"]
TYPED = ["Кoтката", "с'пи", "ЩОМ", "।"]  # with a Latin o


def inputs(parser, words):
    [sentence] = treeling.corpus.from_text(" ".join(words), "words")
    return parser.featurizer.unlabelled(sentence).words


def test_a_new_model_reads_look_alikes_as_the_proper_word(parser):
    assert inputs(parser, TYPED) == PROPER
    assert [word["form"] for word in parser.parse(TYPED)] == TYPED


@pytest.mark.parametrize(
    ("reading", "seen", "latin", "feature"),
    [(1, TYPED, "ShchOM", "suffix ,"), (2, PROPER, "SHCHOM", "suffix .")],
)
def test_a_stored_model_keeps_its_reading(train, tmp_path, reading, seen, latin, feature):
    rows = [f"{at}\t{form}\t_\tX\t_\t_\t_\t_\t_\t_\n" for at, form in enumerate(TYPED, 1)]
    (tmp_path / "train.conllu").write_text("".join(rows) + "\n", encoding="utf-8")
    settings = {"encoder.reading": reading, "encoder.script": "latin", "training.steps": 1}
    train(tmp_path / "train.conllu", tmp_path / "model", settings)
    parser = treeling.load(tmp_path / "model")
    assert inputs(parser, TYPED) == seen
    assert parser.model.network.encoder.scheme.romanize(["ЩОМ"]) == [latin]
    assert {feature, f"word {seen[0].lower()}"} <= {*parser.model.network.vocabulary.spelling}


def test_a_new_adapted_encoder_has_the_latest_reading(adapted):
    assert EncoderSpec.open(str(adapted())).scheme().romanize(["।"]) == ["."]
