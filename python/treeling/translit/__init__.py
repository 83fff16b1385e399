"""This package romanises text by schemes, and normalises the text that models see."""

from collections.abc import Sequence

from treeling import _core
from treeling.translit.files import romanize_file, romanize_sentence
from treeling.translit.fit import check_fit, fitting_scheme
from treeling.translit.schemes import (
    GENERAL,
    Scheme,
    SchemeLike,
    load_scheme,
    romanize,
    shipped_schemes,
)

__all__ = [
    "GENERAL",
    "Scheme",
    "SchemeLike",
    "check_fit",
    "fitting_scheme",
    "load_scheme",
    "normalize",
    "romanize",
    "romanize_file",
    "romanize_sentence",
    "shipped_schemes",
]


def normalize(words: Sequence[str]) -> list[str]:
    """Return the words in NFC, with presentation forms folded and invisible characters stripped."""
    return _core.script.normalize(words)
