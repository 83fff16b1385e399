"""AdapterHub files, against the `adapters` library itself."""

import getpass
import json
import shutil
from dataclasses import replace
from pathlib import Path

import adapters
import pytest
import torch
import transformers

import tiny
import treeling
from support import run_cli
from treeling.model.encoder import hub
from treeling.model.encoder.spec import EncoderSpec
from treeling.model.encoder.transformer import TransformerEncoder
from treeling.recipes import load_recipe


def stock_model(encoder):
    model = transformers.AutoModel.from_pretrained(encoder)
    adapters.init(model)
    return model


def assert_same_states(folder, stock):
    recipe = load_recipe(settings={"encoder.depths": [1]})
    ours = TransformerEncoder(EncoderSpec.open(str(folder)), recipe.encoder, recipe.modules)
    ids = torch.tensor([ours.windows([["Коткѫта", "спи"]])[0].pieces])
    inputs = {"input_ids": ids, "attention_mask": torch.ones_like(ids)}
    torch.testing.assert_close(ours.transformer(**inputs)[0], stock.eval()(**inputs)[0])


@pytest.mark.parametrize("kind", ["bottleneck", "unipelt"])
def test_the_library_runs_an_exported_module_as_we_do(adapted, encoder, tmp_path, kind):
    hub.export_modules(adapted(kind), tmp_path / "out")
    stock = stock_model(encoder)
    tokenizer = stock.load_embeddings(str(tmp_path / "out/embeddings"), "grown")
    stock.load_adapter(str(tmp_path / "out/original"), set_active=True, use_safetensors=True)
    assert "[UNK]" not in tokenizer.tokenize("коткѫ")
    assert_same_states(adapted(kind), stock)

    hub.import_module(tmp_path / "out/original", adapted(kind), tmp_path / "back")
    torch.testing.assert_close(
        *(EncoderSpec.open(str(f)).weights for f in (adapted(kind), tmp_path / "back"))
    )


def test_an_export_holds_no_local_path_or_user_name(adapted, encoder, tmp_path, monkeypatch):
    monkeypatch.setattr(getpass, "getuser", lambda: "zdravka")
    base = shutil.copytree(encoder, tmp_path / "zdravka" / "bert")
    spec = replace(EncoderSpec.open(str(adapted("bottleneck"))), base=str(base))
    monkeypatch.setattr(EncoderSpec, "open", lambda name: spec)
    hub.export_modules("adapted", tmp_path / "out")
    for file in filter(Path.is_file, (tmp_path / "out").rglob("*")):
        assert b"zdravka" not in file.read_bytes(), file
        assert tmp_path.name.encode() not in file.read_bytes(), file
    config = json.loads((tmp_path / "out/original/adapter_config.json").read_bytes())
    assert config["model_name"] == "bert"


@pytest.mark.parametrize("config", ["seq_bn_inv", "double_seq_bn", "unipelt"])
def test_we_run_an_imported_adapter_as_the_library_does(encoder, tmp_path, config):
    stock = stock_model(encoder)
    stock.add_adapter("theirs", config, set_active=True)
    for name, weight in stock.named_parameters():
        weight.data += 0.1 * torch.randn_like(weight) * ("theirs" in name)
    stock.save_adapter(str(tmp_path / "theirs"), "theirs")
    hub.import_module(tmp_path / "theirs", encoder, tmp_path / "adapted")
    assert_same_states(tmp_path / "adapted", stock)


@pytest.mark.parametrize(
    ("config", "changes"),
    [("lora", {}), ("seq_bn", {"hidden_size": 64}), ("seq_bn", {"num_hidden_layers": 2})],
)
def test_an_adapter_that_does_not_fit_is_refused(encoder, tmp_path, config, changes):
    stock = stock_model(tiny.make_encoder(tmp_path / "other", **changes))
    stock.add_adapter("theirs", config)
    stock.save_adapter(str(tmp_path / "theirs"), "theirs")
    with pytest.raises(treeling.ModelError, match="theirs"):
        hub.import_module(tmp_path / "theirs", encoder, tmp_path / "adapted")
    assert not (tmp_path / "adapted").exists()


def test_an_adapter_of_another_model_type_is_refused(encoder, tmp_path):
    stock = stock_model(tiny.make_encoder(tmp_path / "other", transformers.XLMRobertaConfig))
    stock.add_adapter("theirs", "seq_bn")
    stock.save_adapter(str(tmp_path / "theirs"), "theirs")
    with pytest.raises(treeling.ModelError, match="type xlm-roberta"):
        hub.import_module(tmp_path / "theirs", encoder, tmp_path / "adapted")


def test_the_command_exports_every_module(adapted, tmp_path):
    assert run_cli("adapters", "export", adapted(), "-o", tmp_path / "out").stderr == ""
    names = {path.name for path in (tmp_path / "out").iterdir()}
    assert names == {"original", "latin", "dual", "embeddings", "scheme.tsv"}


def test_an_imported_adapter_of_another_design_is_not_fused(adapted, encoder, tmp_path):
    stock = stock_model(encoder)
    stock.add_adapter("theirs", adapters.SeqBnInvConfig(leave_out=[3]))
    stock.save_adapter(str(tmp_path / "theirs"), "theirs")
    options = ["--encoder", adapted(), "--module", "latin", "-o", tmp_path / "mixed"]
    assert run_cli("adapters", "import", tmp_path / "theirs", *options).returncode == 0
    with pytest.raises(treeling.ModelError, match="cannot be fused"):
        treeling.train(tiny.TRAIN, recipe="scriptmix", encoder=tmp_path / "mixed")
