"""This module keeps a quantised encoder in the cache, from where it opens in a moment.

Only preparing it imports transformers.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING

import torch
from safetensors import safe_open
from torch import Tensor

from treeling._util.batching import chunked
from treeling.model.encoder import downloads, int8
from treeling.model.encoder.prepared_tokenizer import PreparedTokenizer, tokenizer_tensors
from treeling.model.encoder.spec import EncoderSpec
from treeling.model.encoder.tokenizer import SubwordTokenizer
from treeling.model.encoder.words import CPU_BATCH_PIECES, Window, WordEncoder
from treeling.model.storage.cache import CacheEntry
from treeling.model.storage.tensorfile import json_tensor, tensor_json
from treeling.model.weights import take_prefixed, with_prefix
from treeling.recipes.settings import EncoderSettings, ModuleSettings

if TYPE_CHECKING:
    from treeling.model.encoder.transformer import TransformerEncoder

# Raise it when the same encoder is prepared in another way.
CACHE_FORMAT = 1
WEIGHTS = "model.safetensors"
EMBEDDINGS = "word_embeddings.weight"


class Int8Encoder(WordEncoder):
    """This is a frozen word encoder that runs on the CPU in 8-bit integers."""

    is_frozen = is_int8 = True

    def __init__(
        self,
        spec: EncoderSpec,
        settings: EncoderSettings,
        modules: ModuleSettings,
        prepared: dict[str, Tensor],
    ) -> None:
        super().__init__(spec, settings, modules)
        facts = tensor_json(prepared["facts"])
        self.layers, self.size, self.window = facts["layers"], facts["size"], facts["window"]
        self._signature = prepared["signature"]
        if tensors := take_prefixed("tokenizer", prepared):
            self.tokenizer = SubwordTokenizer(PreparedTokenizer(tensors))
        else:
            self.tokenizer = SubwordTokenizer.of(spec)
        if name := facts["embeddings"]:  # mapped, since few rows are ever read
            with safe_open(Path(facts["folder"], WEIGHTS), "pt") as file:
                prepared[EMBEDDINGS] = file.get_tensor(name)
        weights, shape = take_prefixed("int8", prepared), int8.Architecture(**facts["architecture"])
        self._embeddings = prepared[EMBEDDINGS]
        self._transformer = int8.Int8Transformer(self._embeddings, weights, shape)

    @property
    def device(self) -> torch.device:
        """The device that computes the vectors."""
        return torch.device("cpu")

    def signature(self) -> Tensor:
        """Return the signature of the floating-point encoder that this one was made from."""
        return self._signature.clone()

    def embed(self, pieces: Tensor) -> Tensor:
        """Return the pieces' input embeddings."""
        return self._embeddings[pieces]

    def _read(self, windows: list[Window]) -> Iterator[tuple[Sequence[Tensor], Tensor]]:
        """Yield each batch's hidden states [piece, size] and word ids, with no padding."""
        windows = sorted(windows, key=lambda window: len(window.pieces))
        word_ids = chain.from_iterable(window.word_ids for window in windows)
        for batch in chunked((window.pieces for window in windows), CPU_BATCH_PIECES):
            layers = self._transformer(batch)
            yield layers, torch.tensor([*islice(word_ids, len(layers[0]))])


def open_prepared(
    spec: EncoderSpec, settings: EncoderSettings, modules: ModuleSettings
) -> WordEncoder:
    """Return a frozen encoder in int8, or in floating point if its family has no int8 form."""
    reads = settings.model_dump(include={"depths", "mix", "pooling", "script", "reading"})
    entry = CacheEntry("encoders", repr((CACHE_FORMAT, spec.cache_key(), reads)))
    prepared = entry.read()
    if not (prepared and _has_its_source(prepared)):
        from treeling.model.encoder.transformer import TransformerEncoder

        exact = TransformerEncoder(spec, settings, modules)
        if not int8.can_quantize(exact.transformer.config):
            return exact
        prepared = entry.write(_prepare(exact))
    return Int8Encoder(spec, settings, modules, prepared)


def _has_its_source(prepared: dict[str, Tensor]) -> bool:
    """Return whether the encoder's own files are still there. The Hub's cache may be emptied."""
    facts = tensor_json(prepared["facts"])
    return Path(facts["folder"], WEIGHTS if facts["embeddings"] else "config.json").is_file()


def _prepare(exact: "TransformerEncoder") -> dict[str, Tensor]:
    transformer, tokenizer = exact.transformer, exact.tokenizer
    folder = downloads.folder_of(exact.spec.base).absolute()
    facts = {
        "layers": exact.layers,
        "size": exact.size,
        "window": exact.window,
        "architecture": int8.Architecture.of(transformer)._asdict(),
        "folder": str(folder),
        "embeddings": None if exact.spec.pieces else _name_of_embeddings(folder / WEIGHTS),
    }
    prepared = {
        "facts": json_tensor(facts),
        "signature": exact.signature(),
        **with_prefix("int8", int8.quantize(transformer, tokenizer.size)),
    }
    if not facts["embeddings"]:
        prepared[EMBEDDINGS] = transformer.get_input_embeddings().weight.detach()
    if tokenizer.pretrained.is_fast:
        prepared |= with_prefix("tokenizer", tokenizer_tensors(tokenizer.pretrained))
    return prepared


def _name_of_embeddings(path: Path) -> str | None:
    """Return the embeddings' name in an encoder's own file, which saves copying them."""
    if not path.is_file():
        return None
    with safe_open(path, "pt") as file:
        names = [name for name in file.keys() if name.endswith(EMBEDDINGS)]  # noqa: SIM118
    return names[0] if len(names) == 1 else None
