"""This package romanises text by schemes, and normalises the text that models see."""

from collections.abc import Sequence

from treeling import _core
from treeling.translit.files import romanize_file, romanize_sentence
from treeling.translit.fit import check_fit, fitting_scheme
from treeling.translit.schemes import (
    GENERAL,
    LATEST_READING,
    Scheme,
    SchemeLike,
    load_scheme,
    romanize,
    shipped_schemes,
)

__all__ = [
    "GENERAL",
    "LATEST_READING",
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


def normalize(words: Sequence[str], reading: int = 1) -> list[str]:
    """Return the words in NFC, with presentation forms folded and invisible characters stripped.

    That is reading 1, on which fingerprints rest. Reading 2 also folds look-alike letters and
    apostrophes, so it is for comparing words and never for writing them.
    """
    return _core.script.normalize(words, reading)
