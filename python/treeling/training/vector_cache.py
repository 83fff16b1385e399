"""This module computes a frozen encoder's vectors once, and keeps them in the cache."""

import json
from collections.abc import Sequence
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING

import torch
from torch import Tensor

from treeling._util import distributed
from treeling._util.batching import chunked
from treeling._util.progress import progress_bar
from treeling.corpus import Sentence
from treeling.lexicon import Lexicon
from treeling.model.examples import Example
from treeling.model.folder import Model
from treeling.model.network import Network, open_encoder
from treeling.model.storage.cache import CacheEntry
from treeling.parser import CHUNK_WORDS as PARSED_WORDS
from treeling.parser import Parser, ParseResult
from treeling.recipes import Recipe

if TYPE_CHECKING:
    from treeling.model.encoder.words import WordEncoder

# Whole chunks are cached, not sentences: the last bits of a vector depend on its batch, and a
# run must not depend on what the cache held.
CHUNK_WORDS = 4096
# Raise it when the same encoder and words begin to give other vectors.
CACHE_FORMAT = 1


class EncoderCache:
    """An encoder cache shares frozen encoders and their vectors among the models of one job."""

    def __init__(self) -> None:
        self._encoders: dict[str, WordEncoder] = {}  # by their settings
        self._vectors: dict[str, dict[tuple[str, ...], Tensor]] = {}  # by encoder, and by words

    def encoder(self, recipe: Recipe) -> "WordEncoder | None":
        """Return the recipe's encoder, which is loaded only once if it is frozen."""
        key = recipe.model_dump_json(include={"encoder", "modules"})
        encoder = self._encoders.get(key) or open_encoder(recipe)
        if encoder and encoder.is_frozen:
            self._encoders[key] = encoder
        return encoder

    def attach_vectors(self, examples: Sequence[Example], network: Network) -> None:
        """Give each example its vectors, if the network can use vectors that never change.

        They are mapped from files, so that they need not fit in memory.
        """
        encoder = network.encoder
        if not (encoder and encoder.is_frozen and network.recipe.heads.root == "learned"):
            return
        identity = f"{CACHE_FORMAT} {encoder.identity()} {network.device.type}"
        by_words = self._vectors.setdefault(identity, {})
        texts = [e.words for e in examples], [*filter(None, (e.meanings for e in examples))]
        chunks = [
            chunk
            for sentences in texts
            for chunk in chunked(sentences, CHUNK_WORDS)
            if any(tuple(words) not in by_words for words in chunk)
        ]

        def vectors_of(chunk: list[list[str]]) -> Tensor:
            return _cached_vectors(chunk, encoder, identity)

        with progress_bar(
            "encoding", "words", sum(len(e) for chunk in chunks for e in chunk)
        ) as bar:
            if distributed.count() > 1:  # each fills its part of the cache
                for n_words in distributed.shared_map(lambda chunk: len(vectors_of(chunk)), chunks):
                    bar.update(n_words)
                bar.reset()
            for chunk in chunks:
                vectors = vectors_of(chunk)
                for words, own in zip(chunk, vectors.split([*map(len, chunk)]), strict=True):
                    by_words[tuple(words)] = own
                bar.update(len(vectors))
        for example in examples:
            example.vectors = by_words[tuple(example.words)]
            if meanings := example.meanings:
                example.meaning_vectors = by_words[tuple(meanings)]


class CachingParser(Parser):
    """This parser encodes each sentence only once, for jobs that read it many times."""

    def __init__(
        self, model: Model, cache: EncoderCache | None = None, lexicon: Lexicon | None = None
    ) -> None:
        super().__init__(model, lexicon=lexicon)
        self.cache = cache or EncoderCache()

    def predict_all(
        self, sentences: Sequence[Sentence], *, with_arcs: bool = False, confidence: bool = False
    ) -> list[ParseResult]:
        """Parse any number of sentences, the processes taking turns."""
        pairs = zip(sentences, self.examples(sentences), strict=True)
        chunks = chunked(pairs, PARSED_WORDS, lambda pair: len(pair[0]))
        predict = partial(self.predict, with_arcs=with_arcs, confidence=confidence)
        parts = distributed.shared_map(lambda chunk: predict(*zip(*chunk, strict=True)), chunks)
        return list(chain.from_iterable(parts))

    def examples(self, sentences: Sequence[Sentence], *, keep: bool = False) -> list[Example]:
        """Return the sentences as the network's input, with their vectors attached."""
        examples = super().examples(sentences, keep=keep)
        self.cache.attach_vectors(examples, self.model.network)
        return examples


def _cached_vectors(sentences: list[list[str]], encoder: "WordEncoder", identity: str) -> Tensor:
    entry = CacheEntry("vectors", json.dumps([identity, sentences]))
    if cached := entry.read():
        return cached["vectors"]
    limit = torch.finfo(torch.float16).max
    vectors = encoder(sentences).words.clamp(-limit, limit).to("cpu", torch.float16)
    return entry.write({"vectors": vectors})["vectors"]
