"""This module exports and imports language modules in AdapterHub's format."""

import json
from pathlib import Path
from typing import Any

import adapters
from torch import nn

from treeling._util.files import StrPath, scratch_beside
from treeling.errors import InputError, ModelError
from treeling.model.encoder import loading, modules
from treeling.model.encoder.assembly import assemble, base_signatures
from treeling.model.encoder.names import HubName
from treeling.model.encoder.spec import Adaptation, EncoderSpec
from treeling.model.encoder.tokenizer import SubwordTokenizer
from treeling.model.storage.format import reporting_damage
from treeling.model.storage.places import public_name
from treeling.model.weights import with_prefix
from treeling.recipes import load_recipe
from treeling.recipes.settings import LanguageModule
from treeling.translit import LATEST_READING, SchemeLike, load_scheme

EMBEDDINGS = "embeddings"
SCHEME = "scheme.tsv"


def export_modules(encoder: StrPath, output: StrPath) -> None:
    """Write a new folder with each language module, the grown embeddings, and the scheme."""
    spec, folder = EncoderSpec.open(str(encoder)), Path(output)
    if not spec.adaptation:
        raise ModelError(
            f"{encoder}: not an adapted encoder. Name one that `treeling adapt` wrote."
        )
    if folder.exists():
        raise InputError(f"{folder}: exists. Choose a new folder.")
    tokenizer = SubwordTokenizer.of(spec)
    with scratch_beside(folder) as scratch:
        staged = scratch / "folder"
        for name in spec.modules:
            transformer = _assembled(spec.with_only_modules([name]), tokenizer)
            if not HubName.parse(spec.base):  # `adapters` would write the whole path
                transformer.config.name_or_path = public_name(spec.base)
            (staged / name).mkdir(parents=True)
            transformer.save_adapter(str(staged / name), name, use_safetensors=True)
        transformer = _assembled(spec.with_only_modules([]), tokenizer)
        whole = nn.Embedding.from_pretrained(transformer.get_input_embeddings().weight)
        transformer.set_input_embeddings(whole)
        modules.enable(transformer)
        transformer.save_embeddings(str(staged / EMBEDDINGS), "default", tokenizer.pretrained)
        (staged / SCHEME).write_text(spec.adaptation.scheme, encoding="utf-8")
        staged.replace(folder)


def _assembled(spec: EncoderSpec, tokenizer: SubwordTokenizer) -> Any:
    transformer = loading.load_transformer(spec.base, loading.load_config(spec.base))
    assemble(transformer, spec, tokenizer, load_recipe().modules)
    return transformer


def import_module(
    adapter: StrPath,
    encoder: StrPath,
    output: StrPath,
    *,
    name: LanguageModule = "original",
    scheme: SchemeLike = None,
    force: bool = False,
) -> None:
    """Write `encoder`, adapted or not, with a local folder's adapter as its module `name`."""
    spec, folder = EncoderSpec.open(str(encoder)), Path(adapter)
    if scheme and spec.adaptation and load_scheme(scheme).table != spec.adaptation.scheme:
        raise ModelError(f"{encoder}: was adapted with another scheme. Leave out --scheme.")
    transformer = loading.load_transformer(spec.base, loading.load_config(spec.base))
    signatures = base_signatures(transformer)
    modules.enable(transformer)
    with reporting_damage(folder):
        saved = json.loads((folder / "adapter_config.json").read_bytes())
        family = transformer.config.model_type
        if (theirs := saved.get("model_type", family)) != family:
            raise ModelError(
                f"{folder}: was made for an encoder of type {theirs}, and {spec.base} is of "
                f"type {family}. Name its own encoder."
            )
        config = dict(adapters.AdapterConfig.load(dict(saved["config"])).to_dict())
        modules.check_supported(config, folder)
        report: dict[str, list[str]] = {}
        try:
            transformer.load_adapter(
                str(folder.resolve()),
                load_as=name,
                loading_info=report,
                use_safetensors=(folder / "adapter.safetensors").exists(),
            )
        except RuntimeError as error:
            raise ModelError(
                f"{folder}: does not fit {spec.base}. Name its own encoder."
            ) from error
    misfits = [*report.get("missing_keys", ()), *report.get("unexpected_keys", ())]
    if any(".pool." not in key for key in misfits):  # those repeat the prefixes
        raise ModelError(f"{folder}: has other layers than {spec.base}. Name its own encoder.")
    if not spec.adaptation:
        adaptation = Adaptation(
            scheme=load_scheme(scheme).table, pieces=(), modules={}, reading=LATEST_READING
        )
        spec = EncoderSpec(spec.base, adaptation, signatures)
    weights = {key: w.detach() for key, w in modules.weights_of(transformer, name).items()}
    spec.with_module(name, config, with_prefix(name, weights)).save(
        Path(output), "", {}, force=force
    )
