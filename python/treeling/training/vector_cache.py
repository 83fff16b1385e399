"""A frozen encoder's vectors, computed once and kept on disk within a size bound."""

import hashlib
import json
import os
import shutil
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import safetensors.torch
import torch
from torch import Tensor

from treeling._util import distributed
from treeling._util.batching import chunked
from treeling._util.files import cache_root, open_output
from treeling._util.progress import log, progress_bar
from treeling.corpus import Sentence
from treeling.errors import InputError
from treeling.model.examples import Example
from treeling.model.network import Network
from treeling.parser import CHUNK_WORDS as PARSED_WORDS
from treeling.parser import Parser, ParseResult

if TYPE_CHECKING:
    from treeling.model.encoder.words import WordEncoder

DEFAULT_CACHE_GB = 4
# Whole chunks are cached, not sentences: the last bits of a vector depend on its batch, and a
# run must not depend on what the cache held.
CHUNK_WORDS = 4096
# Raise it when the same encoder and words begin to give other vectors.
CACHE_FORMAT = 1
ABANDONED_AFTER_SECONDS = 86_400

KnownVectors: TypeAlias = dict[str, dict[tuple[str, ...], Tensor]]  # by encoder, and by words


def cache_folder() -> Path:
    return cache_root() / "vectors"


def cache_bytes() -> float:
    given = os.environ.get("TREELING_CACHE_GB") or DEFAULT_CACHE_GB
    try:
        return float(given) * 2**30
    except ValueError:
        raise InputError(f"TREELING_CACHE_GB is {given!r}. Set it to a number.") from None


def attach_vectors(examples: Sequence[Example], network: Network, known: KnownVectors) -> None:
    """Give each example its vectors, if the network can use vectors that never change.

    They are mapped from files, so that they need not fit in memory. `known` gains them.
    """
    encoder = network.encoder
    if not (encoder and encoder.is_frozen and network.recipe.heads.root == "learned"):
        return
    identity = f"{CACHE_FORMAT} {encoder.identity()} {network.device.type}"
    by_words = known.setdefault(identity, {})
    chunks = [
        chunk
        for chunk in chunked(examples, CHUNK_WORDS)
        if any(tuple(example.words) not in by_words for example in chunk)
    ]
    limit = cache_bytes()

    def vectors_of(chunk: list[Example]) -> Tensor:
        return _cached_vectors([example.words for example in chunk], encoder, identity, limit)

    with progress_bar("encoding", "words", sum(len(e) for chunk in chunks for e in chunk)) as bar:
        if distributed.count() > 1:  # each fills its part of the cache
            for n_words in distributed.shared_map(lambda chunk: len(vectors_of(chunk)), chunks):
                bar.update(n_words)
            bar.reset()
        for chunk in chunks:
            vectors = vectors_of(chunk)
            for example, own in zip(chunk, vectors.split([*map(len, chunk)]), strict=True):
                by_words[tuple(example.words)] = own
            bar.update(len(vectors))
    for example in examples:
        example.vectors = by_words[tuple(example.words)]


class CachingParser(Parser):
    """For jobs that read the same sentences many times."""

    def __init__(self, parser: Parser, known: KnownVectors) -> None:
        super().__init__(parser.model)
        self.known = known

    def predict_all(
        self, sentences: Sequence[Sentence], *, with_arcs: bool = True, confidence: bool = False
    ) -> list[ParseResult]:
        """Any number of them, the processes taking turns."""
        pairs = zip(sentences, self.examples(sentences), strict=True)
        chunks = chunked(pairs, PARSED_WORDS, lambda pair: len(pair[0]))
        predict = partial(self.predict, with_arcs=with_arcs, confidence=confidence)
        parts = distributed.shared_map(lambda chunk: predict(*zip(*chunk, strict=True)), chunks)
        return [*chain.from_iterable(parts)]

    def examples(self, sentences: Sequence[Sentence]) -> list[Example]:
        examples = super().examples(sentences)
        attach_vectors(examples, self.model.network, self.known)
        return examples


def _cached_vectors(
    sentences: list[list[str]], encoder: "WordEncoder", identity: str, cache_limit: float
) -> Tensor:
    key = json.dumps([identity, sentences])
    path = cache_folder() / f"{hashlib.sha256(key.encode()).hexdigest()}.vectors"
    if (cached := _mapped(path)) is not None:
        return cached
    limit = torch.finfo(torch.float16).max
    vectors: Tensor = encoder(sentences).words.clamp(-limit, limit).to("cpu", torch.float16)
    try:
        with open_output(path) as file:
            file.write(safetensors.torch.save({"vectors": vectors}))
        vectors = vectors if (cached := _mapped(path)) is None else cached
        _evict_oldest(path.parent, cache_limit)
    except (OSError, InputError) as error:
        log.warning("Vectors are not cached (%s). TREELING_CACHE names another folder.", error)
    return vectors


def _mapped(path: Path) -> Tensor | None:
    """None if it is absent or cut short, or if another run evicts it as torch opens it."""
    with suppress(OSError, RuntimeError, safetensors.SafetensorError):
        os.utime(path)
        return safetensors.torch.load_file(path)["vectors"]
    return None


def _evict_oldest(folder: Path, limit: float) -> None:
    used = 0
    with suppress(FileNotFoundError):  # another run is evicting too
        for path in sorted(folder.glob("*.vectors"), key=lambda path: -path.stat().st_mtime_ns):
            used += path.stat().st_size
            if used > limit:
                with suppress(PermissionError):  # Windows keeps a file that is in use
                    path.unlink()
        for abandoned in folder.glob(".*.vectors.*"):  # by a run that was killed
            if time.time() - abandoned.stat().st_mtime > ABANDONED_AFTER_SECONDS:
                shutil.rmtree(abandoned)
