"""Arc counts say which relations a treebank uses between which tags, and at what distance."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from treeling.corpus import BLANK, Sentence

__all__ = ["DISTANCES", "N_OFFSETS", "ArcCount", "count_arcs"]

# Upper ends of the distance classes, on each side of a word.
DISTANCES = (1, 2, 5)
N_OFFSETS = 2 * (len(DISTANCES) + 1)


class ArcCount(NamedTuple):
    """An arc count says how often a treebank has one kind of arc. It holds no word."""

    tag: str
    relation: str
    head_tag: str | None  # None for ROOT
    offset: int  # twice the distance class, plus one if the head is to the right
    times: int


def count_arcs(sentences: Iterable[Sentence]) -> tuple[ArcCount, ...]:
    """Return the counts of the sentences' labelled arcs, sorted."""
    counts = Counter[tuple[str, str, str, int]]()
    for sentence in sentences:
        tags = ["", *sentence.upos]
        arcs = zip(sentence.heads, sentence.deprels, strict=True)
        for word, (head, relation) in enumerate(arcs, 1):
            if head is not None and relation != BLANK:
                offset = 2 * bisect_left(DISTANCES, abs(head - word)) + (head > word)
                counts[tags[word], relation, tags[head], offset if head else 0] += 1
    return tuple(
        ArcCount(tag, relation, head_tag or None, offset, times)
        for (tag, relation, head_tag, offset), times in sorted(counts.items())
    )
