"""This module loads an encoder from a folder or the Hugging Face Hub, and runs none of its code."""

from contextlib import suppress
from pathlib import Path
from typing import Any
from unittest.mock import patch

import torch
import transformers

from treeling._util.files import StrPath
from treeling.errors import ModelError, brief
from treeling.model.encoder.downloads import earlier_downloads, fetching, quiet
from treeling.model.encoder.names import HubName
from treeling.recipes import check_utf8

# Their code is decorated with torch.jit.script, which torch no longer has.
SCRIPTED_FAMILIES = ("deberta", "deberta-v2")


def load_config(name: str) -> Any:
    """Return an encoder's configuration, and refuse an encoder that is not BERT-like."""
    config = _load(transformers.AutoConfig, name)
    if config.is_encoder_decoder or type(config) not in transformers.MODEL_FOR_MASKED_LM_MAPPING:
        raise ModelError(
            f"the encoder {name} is a {config.model_type} model, which is not BERT-like. "
            "Use a masked language model such as XLM-R or mBERT."
        )
    if hasattr(config, "quantization_config"):  # would pick libraries and kernels to import
        raise ModelError(f"the encoder {name} is quantised. Use its unquantised original.")
    if config.model_type == "xmod" and config.default_language not in config.languages:
        raise ModelError(
            f"the encoder {name} is an X-MOD model, which must be told its language. Use XLM-R, "
            "or a local copy whose config.json has one of its languages as default_language."
        )
    return config


def set_dropout(config: Any, rate: float) -> None:
    """Set every dropout rate of the encoder, whatever its family calls them."""
    for name, value in config.to_dict().items():
        if "dropout" in name and isinstance(value, float):
            setattr(config, name, rate)


def load_tokenizer(name: str) -> Any:
    """Return an encoder's `transformers` tokenizer."""
    # A word such as "[SEP]" is text, not a control token.
    return _load(transformers.AutoTokenizer, name, split_special_tokens=True)


def load_transformer(name: str, config: Any, *, with_head: bool = False) -> Any:
    """Return the frozen encoder, with as many of its lowest layers as `config` counts.

    `with_head` adds the masked language model's head.
    """
    attention = "sdpa" if _model_class(config)._supports_sdpa else "eager"
    config._attn_implementation = attention  # whatever config.json asked for
    transformer, report = _load(
        transformers.AutoModelForMaskedLM if with_head else transformers.AutoModel,
        name,
        config=config,
        attn_implementation=attention,
        dtype=torch.float32,
        output_loading_info=True,
    )
    if missing := [key for key in report["missing_keys"] if "pooler." not in key]:
        raise ModelError(
            f"the encoder {name} lacks the weights {missing[0]}. "
            "Use a whole masked language model, such as XLM-R or mBERT."
        )
    return transformer.requires_grad_(False)


def _model_class(config: Any) -> Any:
    if config.model_type not in SCRIPTED_FAMILIES:
        return transformers.MODEL_MAPPING[type(config)]
    with patch.object(torch.jit, "script", lambda function: function, create=True):
        return transformers.MODEL_MAPPING[type(config)]


def _load(auto_class: Any, name: str, **options: Any) -> Any:
    def load_from(place: StrPath, **where: str | None) -> Any:
        # Missing layers are drawn at random, which must not move the caller's generator.
        with quiet(), torch.random.fork_rng(devices=[]):
            return auto_class.from_pretrained(
                str(place), trust_remote_code=False, **where, **options
            )

    # transformers raises many unrelated types for missing and damaged files.
    if hub_name := HubName.parse(name):
        # Given a Hub name, it goes online even with local_files_only.
        for folder in earlier_downloads(hub_name):
            with suppress(Exception):
                return load_from(folder)
        if Path(hub_name.repository).is_dir():  # which transformers would read in its place
            raise ModelError(
                f"the encoder {name} cannot be fetched, since a folder here has the same name. "
                f"Give --encoder {hub_name.repository} to use that, or work in another folder."
            )
        with fetching(name, auto_class.__name__[4:].lower()):
            return load_from(hub_name.repository, revision=hub_name.revision)
    if not Path(name).is_dir():
        raise ModelError(f"the encoder {name} is not a folder. Give its place with --encoder.")
    check_utf8(name, "the encoder")
    try:
        return load_from(name)
    except Exception as error:
        raise ModelError(
            f"the encoder {name} cannot be loaded: {brief(error)}. "
            "Check that it is a whole transformers folder."
        ) from error
