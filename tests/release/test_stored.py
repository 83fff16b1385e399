"""What a release wrote must go on working. Never make format-1/ or release-0.1/ again.

release-0.1/ was written from within itself, with `hub` as the cache of the Hub. jobs.json has the
options of its stopped runs, and expected.json has what that release made of a few sentences.
"""

import json
import shutil
from pathlib import Path

import conllu
import pytest
import torch
from huggingface_hub import constants
from safetensors.torch import load_file

import tiny
import treeling
from treeling._util.hashes import digest
from treeling.adapt import adapt
from treeling.model.encoder.spec import EncoderSpec
from treeling.model.folder import MODEL
from treeling.model.migrations import as_in_format_1, migrate_job, recipe_text_to_hash
from treeling.recipes import flatten, load_recipe
from treeling.training.checkpoint import resumed_recipe

STORED = Path(__file__).parent / "release-0.1"
JOBS, EXPECTED = (
    json.loads((STORED / name).read_bytes()) for name in ("jobs.json", "expected.json")
)
COLUMNS = ("form", "lemma", "upos", "xpos", "feats", "head", "deprel")


@pytest.fixture
def stored(tmp_path, monkeypatch, caplog):
    """A copy, as the working directory."""
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "stored"))
    monkeypatch.setattr(constants, "HF_HUB_CACHE", "hub")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    caplog.set_level("INFO", "treeling")


def assert_parses_like(name, parser):
    [expected] = conllu.parse("\n".join(EXPECTED[name]))
    found = [w for words in parser.parse(EXPECTED["sentences"], confidence=True) for w in words]
    for new, old in zip(found, expected, strict=True):
        assert [new[column] for column in COLUMNS] == [old[column] for column in COLUMNS]
        for key, probability in old["misc"].items():
            assert float(new["misc"][key]) == pytest.approx(float(probability), abs=0.011)


def test_a_model_of_format_1_cuts_parses_and_doubts_as_it_did():
    parser = treeling.load(Path(__file__).parent / "format-1")
    [[token, *words]] = parser.parse("Виж-го котката.", confidence=True)
    assert token["form"] == "Виж-го"
    assert [(w["form"], w["upos"], w["head"], w["deprel"]) for w in words] == [
        ("Виж", "VERB", 0, "root"),
        ("го", "PRON", 1, "expl"),
        ("котката", "NOUN", 1, "obj"),
        (".", "PUNCT", 1, "punct"),
    ]
    probabilities = [float(word["misc"]["HeadProb"]) for word in words]
    assert probabilities == pytest.approx([0.8, 0.56, 0.92, 0.85], abs=0.011)


@pytest.mark.parametrize("name", ["quick", "udify", "fused", "continued"])
def test_a_model_parses_as_it_did_and_so_does_a_new_copy(stored, name):
    parser = treeling.load(name)
    assert_parses_like(name, parser)
    parser.save("copy")
    assert_parses_like(name, treeling.load("copy"))


def test_an_adapted_encoder_is_whole_and_can_be_trained_on(stored):
    source, written = EncoderSpec.open("adapted"), load_file("adapted/weights.safetensors")
    torch.testing.assert_close(source.weights, written, rtol=0, atol=0)
    assert [*source.modules] == ["original", "latin"]
    assert any("ѫ" in piece.text for piece in source.pieces)
    options = {"recipe": "scriptmix", "encoder": "adapted", "settings": {"training.epochs": 1}}
    assert treeling.train("train.conllu", **options).parse(["Той"])[0]["deprel"] == "root"


def test_fine_tuned_rows_of_an_adapted_encoder_follow_their_pieces(stored):
    options = {"recipe": "udify", "encoder": "adapted", "settings": tiny.UDIFY}
    parser = treeling.train("train.conllu", "tuned", **options)
    old, new = (each.model.network.encoder for each in (parser, treeling.load("tuned")))
    assert [*new.spec.pieces] == sorted(old.spec.pieces) != [*old.spec.pieces]
    torch.testing.assert_close(new(EXPECTED["sentences"]), old.eval()(EXPECTED["sentences"]))


def test_a_stopped_training_resumes_to_the_same_model(stored, caplog):
    job = JOBS["train"] | {"settings": JOBS["train"]["settings"] | {"decoding.rules": False}}
    parser = treeling.train(output="stopped-train", resume=True, **job)
    assert {"Resuming at step 8", "Resuming at step 3"} <= {*caplog.messages}
    assert_parses_like("continued", parser)
    found, expected = (
        load_file(f"{name}/weights.safetensors") for name in ("stopped-train", "continued")
    )
    for name in ("vector_reader.project.weight", "context.leftward.0.weight_hh_l0"):
        torch.testing.assert_close(found[name], expected[name], rtol=0, atol=1e-4)


def test_a_stopped_training_goes_on_within_the_rules_and_drops_no_copy(stored, caplog, monkeypatch):
    monkeypatch.setattr("treeling.training.data.without_copies", None)
    parser = treeling.train(output="stopped-train", resume=True, **JOBS["train"])
    assert "Resuming at step 8" in caplog.messages
    assert parser.decoder


def test_a_stopped_adaptation_resumes_to_the_same_encoder(stored, caplog):
    adapt(output="stopped-adapt", resume=True, **JOBS["adapt"])
    assert "Resuming at step 3" in caplog.messages
    found, expected = EncoderSpec.open("stopped-adapt"), EncoderSpec.open("adapted")
    rows = [
        dict(zip((piece.text for piece in each.pieces), each.weights.pop("rows"), strict=True))
        for each in (found, expected)
    ]
    torch.testing.assert_close(*rows, rtol=0, atol=1e-3)
    torch.testing.assert_close(found.weights, expected.weights, rtol=0, atol=1e-3)


def test_a_bigram_table_has_its_pairs_and_gives_its_trees():
    table, expected = treeling.bigram.Table.load(STORED / "bigram.npz"), EXPECTED["bigram"]
    assert len(table) == expected["pairs"]
    assert table.probability(None, expected["word"]) == pytest.approx(expected["root"])
    assert table.parse(EXPECTED["sentences"]) == expected["heads"]


def test_a_model_that_is_saved_again_loses_its_order_and_its_paths(stored):
    old = MODEL.peek(Path("continued"))
    treeling.load("continued").save("copy")
    new = MODEL.peek(Path("copy"))
    assert (
        [*new.vocabulary.spelling] == sorted(old.vocabulary.spelling) != [*old.vocabulary.spelling]
    )
    assert (old.recipe.training.start, new.recipe.training.start) == ("quick", "./quick")
    assert new.may_hold_rare_words


def test_rare_words_of_raw_text_are_not_inherited(stored):
    assert "word непознатият" in MODEL.peek(Path("continued")).vocabulary.spelling
    settings = JOBS["train"]["settings"] | {"training.start": "continued"}
    parser = treeling.train("dev.conllu", encoder="tiny/bert", settings=settings)
    assert not {"word непознатият", "prefix nepo"} & {*parser.model.network.vocabulary.spelling}


@pytest.mark.parametrize(("name", "style"), [("quick", "plain"), ("udify", "udify")])
def test_the_style_of_a_stopped_job_becomes_its_settings(name, style):
    job = migrate_job({"heads.style": style, "seed": 3})
    settings = dict(flatten(MODEL.peek(STORED / name).recipe.model_dump(mode="json")))
    assert job.pop("seed") == 3
    assert "heads.activation" in job
    assert job == {key: settings[key] for key in job}


@pytest.mark.parametrize("name", ["quick", "udify"])
def test_a_recipe_keeps_the_hash_by_which_its_model_is_recognised(name):
    stored = json.loads((STORED / name / "model.json").read_bytes())
    decoding = {"decoding.rules": name != "udify"}
    recipe = as_in_format_1(load_recipe(settings=dict(flatten(stored["recipe"])) | decoding))
    assert MODEL.peek(STORED / name).recipe.decoding == recipe.decoding
    assert digest([recipe_text_to_hash(recipe)]) == stored["origin"]["recipe_sha256"]


def test_stored_things_keep_the_first_reading_and_pass_it_on(stored):
    assert treeling.load("quick").model.network.recipe.encoder.reading == 1
    for output, reading in [("stopped-train", 1), ("stopped-adapt", 1), ("new", 2)]:
        assert resumed_recipe(load_recipe(), Path(output)).encoder.reading == reading
    assert EncoderSpec.open("adapted").scheme().romanize(["।"]) == [","]
    parser = treeling.train("dev.conllu", encoder="adapted", settings=tiny.SETTINGS)
    assert parser.model.network.recipe.encoder.reading == 1
