"""This module cuts words into an encoder's pieces, and long sentences into windows."""

import copy
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple, Self

from treeling.errors import ModelError
from treeling.model.encoder.spec import EncoderSpec, Piece
from treeling.model.encoder.vocabulary import extend_tokenizer

# A longer word keeps its two ends, so that a pasted blob costs no more than a long word.
MAX_WORD_PIECES = 32
CHUNK_WORDS = 20_000


class SubwordTokenizer:
    """A subword tokenizer applies an encoder's tokenizer to one word at a time."""

    def __init__(self, tokenizer: Any) -> None:
        self.pretrained = tokenizer
        self.size = len(tokenizer)
        self.start_id: int = tokenizer.cls_token_id
        self.end_id: int = tokenizer.sep_token_id
        self.padding_id: int = tokenizer.pad_token_id
        self.unknown_id: int = tokenizer.unk_token_id
        self.mask_id: int = tokenizer.mask_token_id
        self._control_ids = {self.start_id, self.end_id, self.padding_id, self.mask_id}
        if None in (*self._control_ids, self.unknown_id):
            raise ModelError(
                f"the tokenizer of {tokenizer.name_or_path} lacks a start, end, padding, mask or "
                "unknown token. Use a BERT-like encoder such as XLM-R or mBERT."
            )

    @classmethod
    def load(cls, name: str) -> Self:
        """Return the tokenizer of a pretrained or an adapted encoder, by its name."""
        return cls.of(EncoderSpec.open(name))

    @classmethod
    def of(cls, spec: EncoderSpec) -> Self:
        """Return the tokenizer of a spec's base, extended by its new pieces."""
        from treeling.model.encoder.loading import load_tokenizer  # imports transformers

        return cls(load_tokenizer(spec.base)).extended(spec.pieces)

    def extended(self, pieces: Sequence[Piece]) -> Self:
        """Return a tokenizer that also has these pieces."""
        if not pieces:
            return self
        tokenizer = copy.copy(self.pretrained)
        tokenizer._tokenizer = extend_tokenizer(tokenizer.backend_tokenizer, pieces)
        return type(self)(tokenizer)

    def split(self, words: Sequence[str]) -> list[list[int]]:
        """Return the piece ids of each word: at least one, even if every letter is dropped."""
        distinct = list(dict.fromkeys(words))
        if not distinct:
            return []
        # Byte-level tokenizers mark the start of a word by the space before it.
        spaced = [f" {word}" for word in distinct]
        pieces = self.pretrained(spaced, add_special_tokens=False, verbose=False)["input_ids"]
        by_word = dict(zip(distinct, map(self._tidy, pieces), strict=True))
        return [by_word[word] for word in words]

    def count(self, words: Iterable[tuple[str, int]]) -> tuple[int, int]:
        """Return the numbers of all pieces and of unknown ones, given words and their counts."""
        total = unknown = 0
        remaining = iter(words)
        while chunk := list(islice(remaining, CHUNK_WORDS)):
            forms, counts = zip(*chunk, strict=True)
            for pieces, count in zip(self.split(forms), counts, strict=True):
                total += count * len(pieces)
                unknown += count * pieces.count(self.unknown_id)
        return total, unknown

    def _tidy(self, pieces: list[int]) -> list[int]:
        if len(pieces) > MAX_WORD_PIECES:
            pieces = pieces[: MAX_WORD_PIECES // 2] + pieces[-MAX_WORD_PIECES // 2 :]
        # SentencePiece finds "<pad>" in a word even when told not to.
        pieces = [self.unknown_id if piece in self._control_ids else piece for piece in pieces]
        return pieces or [self.unknown_id]


class WindowSpan(NamedTuple):
    """A window span has the positions that are read at once, and those whose vectors are kept."""

    read: range
    kept: range


def sliding_windows(n_pieces: int, size: int) -> Iterator[WindowSpan]:
    """Yield half-overlapping windows. Each position is kept once, away from a window's edges."""
    stride, margin = max(size // 2, 1), size // 4
    start = kept_start = 0
    while start + size < n_pieces:
        kept_stop = start + margin + stride
        yield WindowSpan(range(start, start + size), range(kept_start, kept_stop))
        start, kept_start = start + stride, kept_stop
    yield WindowSpan(range(start, n_pieces), range(kept_start, n_pieces))
