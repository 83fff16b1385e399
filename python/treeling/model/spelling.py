"""Spelling features describe a word's letters, whether or not the encoder knows its script."""

import unicodedata
from itertools import groupby

from treeling.translit import load_scheme, romanize

__all__ = ["LEXICAL_KINDS", "is_lexical", "spelling_features"]

PREFIXES = (1, 2, 3, 4)
SUFFIXES = (1, 2, 3, 4, 5)
MAX_SHAPE = 4
LEXICAL_KINDS = ("word", "prefix", "suffix")


def spelling_features(word: str, reading: int) -> list[str]:
    """Return as features the word itself, its shape, and its romanised prefixes and suffixes.

    Romanising opens up syllabic scripts, where one sign holds a stem's end and a suffix's start.
    """
    latin = romanize(word, load_scheme(None, reading)).lower()
    shape = [category for category, _ in groupby(map(unicodedata.category, word))][:MAX_SHAPE]
    features = [
        f"word {word.lower()}",
        f"class {shape[0][0]}",
        f"shape {''.join(shape)}",
        f"length {len(latin).bit_length()}",
    ]
    features += [f"prefix {latin[:size]}" for size in PREFIXES if size <= len(latin)]
    features += [f"suffix {latin[-size:]}" for size in SUFFIXES if size <= len(latin)]
    return features


def is_lexical(feature: str) -> bool:
    """Return whether a feature belongs to a language, unlike a shape, a digit or punctuation."""
    kind, _, text = feature.partition(" ")
    return kind in LEXICAL_KINDS and any(map(str.isalpha, text))
