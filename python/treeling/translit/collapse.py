"""This module finds what romanisation loses: letters that share a spelling, and colliding words."""

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

from treeling import _core
from treeling._util.batching import chunked
from treeling._util.progress import progress_bar
from treeling.corpus import Sentence
from treeling.translit import SchemeLike, load_scheme

__all__ = ["CHUNK_WORDS", "Collapse", "WordCounts", "count_words", "find_collapse"]

WordCounts: TypeAlias = _core.script.WordCounts

CHUNK_WORDS = 200_000


class Collapse(NamedTuple):
    """This record says what a scheme collapses in a corpus.

    Case is ignored, and shares are of running words, in percent.
    """

    letters: dict[str, list[str]]
    """Each ambiguous Latin string, with the letters of the corpus that it can come from."""
    touched: float
    """Words with one of those letters."""
    collisions: dict[str, list[str]]
    """Each romanised word that stands for several, commonest first."""
    colliding: float


def count_words(sentences: Iterable[Sentence]) -> WordCounts:
    """Count the sentences' forms. Memory grows with the number of distinct forms only."""
    counts = WordCounts()
    with progress_bar("counting", "sentences", None) as bar:
        for chunk in chunked(sentences, CHUNK_WORDS):
            counts.add(chunk)
            bar.update(len(chunk))
    return counts


def find_collapse(counts: WordCounts, scheme: SchemeLike) -> Collapse:
    """Return the letters and words that a scheme collapses among these words."""
    found = counts.collapse(load_scheme(scheme))
    words = max(counts.total(), 1)
    return Collapse(
        letters=dict(found.letters),
        touched=100 * found.touched / words,
        collisions=dict(found.collisions),
        colliding=100 * found.colliding / words,
    )
