"""Loading a pretrained encoder from a folder or the Hugging Face Hub, running none of its code."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

import torch
import transformers
from huggingface_hub import snapshot_download

from treeling.errors import ModelError, brief
from treeling.progress import log

MODEL_SUFFIXES = (".json", ".safetensors", ".bin", ".model", ".txt")


def load_config(name: str) -> Any:
    config = _load(transformers.AutoConfig, name)
    if config.is_encoder_decoder or type(config) not in transformers.MODEL_FOR_MASKED_LM_MAPPING:
        raise ModelError(
            f"the encoder {name} is a {config.model_type} model, which is not BERT-like. "
            "Use a masked language model such as XLM-R or mBERT."
        )
    if hasattr(config, "quantization_config"):  # would pick libraries and kernels to import
        raise ModelError(f"the encoder {name} is quantised. Use its unquantised original.")
    return config


def set_dropout(config: Any, rate: float) -> None:
    """Every dropout rate of the encoder, whatever its family calls them."""
    for name, value in config.to_dict().items():
        if "dropout" in name and isinstance(value, float):
            setattr(config, name, rate)


def load_tokenizer(name: str) -> Any:
    # A word such as "[SEP]" is text, not a control token.
    return _load(transformers.AutoTokenizer, name, split_special_tokens=True)


def load_transformer(name: str, config: Any, *, with_head: bool = False) -> Any:
    """The layers that `config` counts, from the bottom up, frozen. The head is the masked LM's."""
    # DeBERTa's code is decorated with torch.jit.script, which torch no longer has.
    with patch.object(torch.jit, "script", lambda function: function, create=True):
        family: Any = transformers.MODEL_MAPPING[type(config)]
    attention = "sdpa" if family._supports_sdpa else "eager"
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


def revision(name: str) -> str:
    """Changes whenever the files of an encoder that is on this machine do."""
    if not Path(name).is_dir():
        return str(_local_folder(name))  # named after a commit
    files = sorted(file for file in Path(name).iterdir() if file.suffix in MODEL_SUFFIXES)
    return str([(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files])


def _local_folder(name: str) -> str:
    return name if Path(name).is_dir() else snapshot_download(name, local_files_only=True)


def _load(auto_class: Any, name: str, **options: Any) -> Any:
    def load_from(place: str) -> Any:
        # Missing layers are drawn at random, which must not move the caller's generator.
        with _quiet(), torch.random.fork_rng(devices=[]):
            return auto_class.from_pretrained(place, trust_remote_code=False, **options)

    # Given a Hub name, transformers goes online even with local_files_only, so try the folder of
    # an earlier download first. It raises many unrelated types for missing and damaged files.
    try:
        return load_from(_local_folder(name))
    except Exception as error:
        if Path(name).is_dir():
            raise _unusable(name, error, "Check that it is a whole transformers folder") from error
        if Path(name).is_absolute() or name.startswith(".") or Path(name).exists():
            raise ModelError(
                f"the encoder {name} is not a folder. Give its place with --encoder."
            ) from error
    log.info("Fetching %s (%s) from the Hugging Face Hub", name, auto_class.__name__[4:].lower())
    try:
        return load_from(name)
    except Exception as error:
        remedy = "Check the name and your connection, or give a local folder with --encoder"
        raise _unusable(name, error, remedy) from error


def _unusable(name: str, error: Exception, remedy: str) -> ModelError:
    return ModelError(f"the encoder {name} cannot be loaded: {brief(error)}. {remedy}.")


@contextmanager
def _quiet() -> Iterator[None]:
    """Hide the reports on layers that we leave out on purpose, and on each retry."""
    levels = {
        logger: logger.level
        for logger in map(logging.getLogger, ("transformers", "huggingface_hub"))
    }
    for logger in levels:
        logger.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        for logger, level in levels.items():
            logger.setLevel(level)
