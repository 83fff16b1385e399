"""This module cuts raw text into blocks of pieces, and masks them for the language model."""

from collections.abc import Iterator, Sequence
from itertools import chain, count, islice
from typing import Any, TypeAlias

import numpy as np
import torch
from numpy.typing import NDArray

from treeling._util import distributed
from treeling.model.encoder.masked_lm import MaskedBatch
from treeling.model.encoder.tokenizer import SubwordTokenizer
from treeling.recipes.settings import AdaptSettings
from treeling.training.loop import Step

Stream: TypeAlias = NDArray[np.int32]

# Of the masked positions, as in BERT. The rest keep their piece.
MASK_SHARE, RANDOM_SHARE = 0.8, 0.1


def to_stream(text: NDArray[np.uint32], word_pieces: list[list[int]]) -> Stream:
    """Return the pieces of a text whose words are indices into `word_pieces`."""
    return np.fromiter(chain.from_iterable(map(word_pieces.__getitem__, text)), np.int32)


class MaskedBlockSampler:
    """This sampler draws masked blocks, equally many from each stream and with no padding."""

    def __init__(
        self,
        streams: Sequence[Stream],
        tokenizer: SubwordTokenizer,
        settings: AdaptSettings,
        window: int,
        seed: int,
    ) -> None:
        self.streams, self.tokenizer, self.settings = streams, tokenizer, settings
        self.seed = seed % 2**64
        self.length = min(settings.block_length - 2, window, *map(len, streams))
        self.blocks_per_batch = max(settings.batch_pieces // (self.length + 2), 1)

    def with_streams(self, streams: Sequence[Stream], seed: int) -> "MaskedBlockSampler":
        """Return a sampler of blocks of the same shape from other streams."""
        return MaskedBlockSampler(streams, self.tokenizer, self.settings, self.length, seed)

    def steps_from(self, start: int, device: torch.device) -> Iterator[Step]:
        """Yield this process's batches for each training step, from the step `start` on."""
        per_stream = self.settings.batch_blocks // len(self.streams)
        sources = [
            islice(self._shuffled(stream), start * per_stream, None) for stream in self.streams
        ]
        for step in count(start):
            blocks = [block for source in sources for block in islice(source, per_stream)]
            masked = self._masked(blocks, np.random.default_rng([self.seed, 0, step]))
            batches = self._batches(
                [part[distributed.rank() :: distributed.count()] for part in masked]
            )
            yield [(batch.to(device), len(batch.pieces) / len(blocks)) for batch in batches]

    def fixed_batches(self, n_pieces: int) -> list[MaskedBatch]:
        """Return blocks spread evenly over the streams, masked alike whatever the seed."""
        per_stream = max(n_pieces // self.length // len(self.streams), 1)
        blocks = []
        for stream in self.streams:
            starts = range(0, len(stream) - self.length + 1, self.length)
            chosen = starts[:: max(len(starts) // per_stream, 1)][:per_stream]
            blocks += [stream[start : start + self.length] for start in chosen]
        return self._batches(self._masked(blocks, np.random.default_rng(0)))

    def _shuffled(self, stream: Stream) -> Iterator[Stream]:
        last_start = len(stream) - self.length
        for epoch in count():
            generator = np.random.default_rng([self.seed, 1, epoch])
            offset = generator.integers(min(self.length, last_start + 1))
            for start in generator.permutation(np.arange(offset, last_start + 1, self.length)):
                yield stream[start : start + self.length]

    def _masked(self, blocks: list[Stream], generator: np.random.Generator) -> list[NDArray[Any]]:
        """Return the fields of a MaskedBatch, each with a row for each block."""
        original = np.stack(blocks).astype(np.int64)  # [block, position]
        n_masked = max(round(self.settings.mask_rate * self.length), 1)
        is_masked = generator.random(original.shape).argsort(1) < n_masked
        draws = np.where(is_masked, generator.random(original.shape), 1)
        random_pieces = generator.permutation(original.ravel()).reshape(original.shape)
        pieces = np.where(draws < MASK_SHARE + RANDOM_SHARE, random_pieces, original)
        pieces = np.where(draws < MASK_SHARE, self.tokenizer.mask_id, pieces)
        frame = ((0, 0), (1, 1))
        pieces = np.pad(
            pieces, frame, constant_values=(self.tokenizer.start_id, self.tokenizer.end_id)
        )
        return [pieces, np.pad(is_masked, frame), original[is_masked].reshape(len(blocks), -1)]

    def _batches(self, masked: list[NDArray[Any]]) -> list[MaskedBatch]:
        cut = (torch.from_numpy(part).split(self.blocks_per_batch) for part in masked)
        return [
            MaskedBatch(pieces, is_masked, labels.flatten())
            for pieces, is_masked, labels in zip(*cut, strict=True)
            if len(pieces)
        ]
