"""Cutting words into an encoder's pieces, and long sentences into windows."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Self

from treeling.errors import ModelError
from treeling.model.encoder.loading import load_tokenizer


class Piecer:
    """An encoder's tokenizer, applied to one word at a time."""

    def __init__(self, tokenizer: Any) -> None:
        self.tokenizer = tokenizer
        self.start_id: int = tokenizer.cls_token_id
        self.end_id: int = tokenizer.sep_token_id
        self.padding_id: int = tokenizer.pad_token_id
        self.unknown_id: int = tokenizer.unk_token_id

    @classmethod
    def load(cls, name: str) -> Self:
        piecer = cls(load_tokenizer(name))
        if None in (piecer.start_id, piecer.end_id, piecer.padding_id, piecer.unknown_id):
            raise ModelError(
                f"the tokenizer of {name} lacks a start, end, padding or unknown token. "
                "Use a BERT-like encoder such as XLM-R or mBERT."
            )
        return piecer

    def split(self, words: Sequence[str]) -> list[list[int]]:
        """The piece ids of each word: at least one, even if the tokenizer drops every letter."""
        distinct = list(dict.fromkeys(words))
        if not distinct:
            return []
        # Byte-level tokenizers mark the start of a word by the space before it.
        spaced = [f" {word}" for word in distinct]
        pieces = self.tokenizer(spaced, add_special_tokens=False, verbose=False)["input_ids"]
        by_word = dict(zip(distinct, pieces, strict=True))
        return [by_word[word] or [self.unknown_id] for word in words]


class Window(NamedTuple):
    """Positions that the encoder reads at once, and those whose vectors this reading supplies."""

    read: range
    kept: range


def cut_windows(n_pieces: int, size: int) -> Iterator[Window]:
    """Half-overlapping windows. Each position is kept once, away from its window's edges."""
    stride, margin = max(size // 2, 1), size // 4
    start = kept_start = 0
    while start + size < n_pieces:
        kept_stop = start + margin + stride
        yield Window(range(start, start + size), range(kept_start, kept_stop))
        start, kept_start = start + stride, kept_stop
    yield Window(range(start, n_pieces), range(kept_start, n_pieces))
