"""Training each variant, and using it afterwards."""

import json
import subprocess
import sys

import pytest
import torch
import transformers

import tiny
import treeling
from support import run_cli, violations
from treeling import corpus
from treeling.experiments.scriptmix.paper import RECIPES
from treeling.model.encoder import modules
from treeling.model.encoder.spec import Adaptation, EncoderSpec
from treeling.model.encoder.transformer import TransformerEncoder
from treeling.recipes import load_recipe
from treeling.training.loop import seeded

SHORT = {"training.epochs": 3, "training.learning_rate": 0.01, "training.validations": 1}
RELOAD = """
import json, sys, treeling
for model in sys.argv[2:]:
    parser = treeling.load(model)
    parser.parse_file(sys.argv[1], model + ".again")
    print(json.dumps(parser.model.network.encoder([["спи", "кѫ"]]).words.tolist()))
"""


def test_each_variant_trains_only_its_own_weights_and_reloads_alike(adapted, tmp_path):
    vectors = []
    for name in (*RECIPES, "task-adapter"):
        folder = adapted(load_recipe(name).modules.kind)
        parser = treeling.train(
            tiny.TRAIN, tmp_path / name, recipe=name, encoder=folder, settings=SHORT
        )
        recipe, encoder = parser.model.network.recipe, parser.model.network.encoder
        with seeded(0):
            untrained = TransformerEncoder(
                EncoderSpec.open(str(folder)), recipe.encoder, recipe.modules
            )
        for key, weight in untrained.named_parameters():
            changed = not torch.equal(weight, encoder.get_parameter(key))
            is_new = "task" in key.split(".") or "fusion" in key
            assert is_new or not changed, (name, key)
            assert changed or not is_new or key.endswith("key.bias"), (name, key)  # no gradient
        parser.parse_file(tiny.TEST, tmp_path / f"{name}.conllu")
        assert violations(tmp_path / f"{name}.conllu") == ""
        vectors.append(encoder([["спи", "кѫ"]]).words.detach())

    models = [tmp_path / name for name in (*RECIPES, "task-adapter")]
    command = [sys.executable, "-c", RELOAD, tiny.TEST, *models]
    lines = subprocess.run(command, capture_output=True, check=True).stdout.splitlines()
    for model, line, expected in zip(models, lines, vectors, strict=True):
        torch.testing.assert_close(torch.tensor(json.loads(line)), expected)
        assert model.with_suffix(".again").read_bytes() == model.with_suffix(".conllu").read_bytes()


@pytest.mark.parametrize(
    ("name", "count"),
    [("scriptmix", 8_009_280), ("adapterfusion", 22_146_624), ("unipeltfusion-plus", 29_869_680)],
)
def test_a_base_sized_encoder_trains_as_many_parameters_as_in_table_6(
    encoder, monkeypatch, name, count
):
    recipe = load_recipe(name, {"encoder.script": "original"})
    config = modules.module_config(recipe.modules.kind, 2, invertible=True)
    adaptation = Adaptation(scheme="", pieces=(), modules={"original": config, "latin": config})
    monkeypatch.setattr(
        "treeling.model.encoder.loading.load_config", lambda _: transformers.BertConfig()
    )
    monkeypatch.setattr(
        "treeling.model.encoder.loading.load_transformer",
        lambda _, config: transformers.BertModel(config).requires_grad_(False),
    )
    with torch.device("meta"):
        words = TransformerEncoder(
            EncoderSpec(str(encoder), adaptation), recipe.encoder, recipe.modules
        )
    for module in adaptation.modules:
        for weight in modules.weights_of(words.transformer, module).values():
            weight.requires_grad_(False)  # as when they come with weights
    assert words.count_parameters() == count


def test_the_script_is_chosen_on_dev_and_forms_stay_as_written(adapted):
    def train(script):
        settings = SHORT | {"encoder.script": script}
        options = {"recipe": "scriptmix", "encoder": adapted(), "settings": settings}
        parser = treeling.train(tiny.TRAIN, dev=tiny.TEST, **options)
        parsed = list(parser.annotate(corpus.read(tiny.TEST)))
        scores = treeling.evaluate(tiny.TEST, parsed, partial=True)  # refuses other forms
        total = sum(scores[metric] for metric in ("UPOS", "UFeats", "Lemmas", "UAS", "LAS"))
        return total, parser.model.network.recipe.encoder.script

    original, latin = train("original"), train("latin")
    assert original[0] != latin[0]
    assert train("best") == max(original, latin)


def test_accumulated_batches_give_the_gradient_of_one(adapted):
    def weights(batch_words):
        settings = {"training.steps": 1, "training.batch_words": batch_words, "encoder.dropout": 0}
        settings |= {"modules.task": False, "heads.columns": ["upos"]}
        parser = treeling.train(tiny.TRAIN, recipe="madx-va", encoder=adapted(), settings=settings)
        return parser.model.network.taggers.state_dict()

    torch.testing.assert_close(weights(20), weights(10_000))


@pytest.mark.parametrize("kind", ["bottleneck", "unipelt"])
def test_quick_reads_the_lower_layers_of_an_adapted_encoder(train, adapted, kind, tmp_path):
    parser = train(output=tmp_path / "model", encoder=adapted(kind))
    lower = treeling.load(tmp_path / "model").model.network.encoder
    assert list(lower.spec.modules) == ["original"]
    recipe = load_recipe(settings={"encoder.depths": [0.25, 0.5, 1]})
    whole = TransformerEncoder(EncoderSpec.open(str(adapted(kind))), recipe.encoder, recipe.modules)
    torch.testing.assert_close(lower([["кѫ"]]).words, whole([["кѫ"]]).words[:, :64])
    assert len(parser.parse(["кѫ"] * 70)) == 70


@pytest.mark.parametrize("recipe", ["scriptmix", "unipelt-va"])
def test_a_recipe_without_its_modules_is_refused(encoder, adapted, recipe):
    with pytest.raises(treeling.InputError, match="--raw"):
        treeling.train(
            tiny.TRAIN, recipe=recipe, encoder=encoder if recipe == "scriptmix" else adapted()
        )


def test_one_command_runs_the_whole_chain_and_the_model_stands_alone(raw, encoder, tmp_path):
    options = ["--recipe", "scriptmix", "--encoder", encoder, *tiny.as_options(tiny.ADAPT | SHORT)]
    result = run_cli("train", tiny.TRAIN, "--raw", raw, "-o", tmp_path / "model", *options)
    assert result.returncode == 0, result.stderr
    assert "latin: held-out loss" in result.stderr
    (tmp_path / "model.encoder").rename(tmp_path / "elsewhere")
    assert len(treeling.load(tmp_path / "model").parse("Иван спи.")[0]) == 3
    assert {path.name for path in tmp_path.iterdir()} == {"model", "elsewhere"}


def test_training_again_never_repeats_a_finished_adaptation(raw, encoder, tmp_path):
    def train(epochs, **options):
        settings = tiny.ADAPT | {"training.epochs": epochs}
        options |= {"recipe": "dual-script", "encoder": encoder, "settings": settings}
        treeling.train(tiny.TRAIN, tmp_path / "model", raw=raw, **options)
        return (tmp_path / "model.encoder/encoder.json").stat().st_mtime_ns

    assert train(1) == train(2, force=True)


@pytest.mark.parametrize("name", RECIPES)
def test_adapt_makes_the_modules_that_its_recipe_reads(name):
    assert load_recipe(name).adapt.modules == load_recipe(name).modules.required


@pytest.mark.parametrize("name", ["scriptmix", "adapterfusion", "unipeltfusion-plus"])
def test_only_bottleneck_value_matrices_are_held_near_the_identity(name, adapted):
    recipe = load_recipe(name, {"encoder.script": "latin"})
    source = EncoderSpec.open(str(adapted(recipe.modules.kind)))
    encoder = TransformerEncoder(source, recipe.encoder, recipe.modules)
    for key, weight in encoder.named_parameters():
        if "fusion" in key and key.endswith("value.weight"):
            weight.data.copy_(3 * torch.eye(32))
    assert encoder.penalty().item() == pytest.approx(0.01 * 4 * 32 * 2**2)  # 4 layers
