"""This module keeps the characters that the user has named as letters of words."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from typing import TypeAlias
from unicodedata import normalize

from treeling import _core

__all__ = ["Segmenter", "using_word_letters", "with_word_letters"]

Segmenter: TypeAlias = _core.conllu.Segmenter

_named: ContextVar[str] = ContextVar("word letters", default="")


@contextmanager
def using_word_letters(letters: str) -> Iterator[None]:
    """Take these characters for letters wherever text is cut. A model trained here keeps them."""
    token = _named.set(_named.get() + normalize("NFC", letters))
    try:
        yield
    finally:
        _named.reset(token)


def with_word_letters(segmenter: Segmenter | None) -> Segmenter | None:
    """Return the segmenter, or the rules, with any letters of `using_word_letters`."""
    letters = _named.get()
    return _extended(segmenter, letters) if letters else segmenter


@lru_cache(8)  # extending a segmenter copies it, and some jobs cut one sentence at a time
def _extended(segmenter: Segmenter | None, letters: str) -> Segmenter:
    return (segmenter or Segmenter.untrained()).with_word_letters(letters)
