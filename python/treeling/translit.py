"""Romanisation, and the normalised text that models see."""

from collections.abc import Sequence
from typing import overload

from treeling import _core


def normalize(words: Sequence[str]) -> list[str]:
    """The words in NFC, with presentation forms folded and invisible characters stripped."""
    return _core.script.normalize(words)


@overload
def romanize(text: str, scheme: None = None) -> str: ...
@overload
def romanize(text: list[str], scheme: None = None) -> list[str]: ...
def romanize(text: str | list[str], scheme: None = None) -> str | list[str]:
    """The text, or each of a list of texts, in Latin letters."""
    if isinstance(text, str):
        return _core.script.romanize([text])[0]
    return _core.script.romanize(text)
