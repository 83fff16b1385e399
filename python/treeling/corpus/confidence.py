"""This module stores a parser's confidence in MISC and in ConlluEditor's highlight comments."""

import re
import statistics
from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest
from typing import TypeAlias

from treeling.corpus import BLANK, Sentence

__all__ = [
    "ATTRIBUTES",
    "DOUBTFUL",
    "Confidence",
    "highlighted",
    "is_confidence_item",
    "of_arcs",
    "read_confidence",
    "with_confidence",
    "without_confidence",
]

Confidence: TypeAlias = Mapping[str, Sequence[float | None]]
"""By column, the probability that each word's label is right. That of "deprels" counts the head
too. It is None for a label that was given."""

ATTRIBUTES = {
    "upos": "UposProb",
    "heads": "HeadProb",
    "deprels": "DeprelProb",
    "feats": "FeatsProb",
    "lemmas": "LemmaProb",
}
OF_TOKENS = ("upos", "feats", "lemmas")  # the columns whose doubt highlights the word itself
DOUBTFUL = 0.5
_ITEM = re.compile(rf"({'|'.join(ATTRIBUTES.values())})=(0\.\d+|1\.0+)")
_COMMENTS = re.compile(r"^# (confidence|highlight tokens|highlight deprels) = .*\n", re.MULTILINE)
_HIGHLIGHTS = {
    kind: re.compile(rf"^# highlight {kind} = (.*)\n", re.MULTILINE)
    for kind in ("tokens", "deprels")
}


def read_confidence(sentence: Sentence) -> Confidence:
    """Return the confidence that a sentence's MISC holds, for the columns that have any."""
    words = [
        {match[1]: float(match[2]) for item in misc.split("|") if (match := _ITEM.fullmatch(item))}
        for misc in sentence.misc
    ]
    return {
        column: [word.get(name) for word in words]
        for column, name in ATTRIBUTES.items()
        if any(name in word for word in words)
    }


def of_arcs(confidence: Confidence) -> Sequence[float | None]:
    """Return the confidence in each word's arc, with its relation where that was predicted."""
    pairs = zip_longest(confidence.get("deprels", ()), confidence.get("heads", ()))
    return [of_head if of_both is None else of_both for of_both, of_head in pairs]


def is_confidence_item(item: str) -> bool:
    """Return whether an item of MISC, such as `UposProb=0.93`, is a parser's confidence."""
    return _ITEM.fullmatch(item) is not None


def without_confidence(sentence: Sentence) -> Sentence:
    """Return the sentence without an earlier parse's confidence, which would be wrong for the
    next.
    """
    if "Prob=" not in str(sentence) or not read_confidence(sentence):
        return sentence
    misc = [
        "|".join(item for item in cell.split("|") if not is_confidence_item(item)) or BLANK
        for cell in sentence.misc
    ]
    return sentence.annotated(misc=misc, comments=_COMMENTS.sub("", sentence.comments))


def with_confidence(
    sentence: Sentence, confidence: Confidence, given: Sentence | None = None
) -> Sentence:
    """Return the sentence with this confidence, in place of any that it had.

    The cells and arcs that `given` has are highlighted only if they are there, since an annotator
    may have cleared the highlight, or added one.
    """
    sentence = without_confidence(sentence)
    tags, arcs = _doubtful_words(sentence, confidence, given), _doubtful(of_arcs(confidence))
    if given is not None:
        marked = _as_given([], given, "tokens", [tag != BLANK for tag in given.upos])
        tags = sorted({*tags, *marked})
        pairs = zip(given.heads, given.deprels, strict=True)
        has_arc = [head is not None and relation != BLANK for head, relation in pairs]
        arcs = _as_given(arcs, given, "deprels", has_arc)
    return highlighted(_with_probabilities(sentence, confidence), tags, arcs)


def _doubtful_words(
    sentence: Sentence, confidence: Confidence, given: Sentence | None
) -> list[int]:
    """Return the IDs of the words that have a doubtful cell, unless `given` has that cell too."""
    words = set()
    for column in OF_TOKENS:
        doubtful = _doubtful(confidence.get(column, ()))
        if given is not None:
            old, new = getattr(given, column), getattr(sentence, column)
            doubtful = [at for at in doubtful if old[at - 1] != new[at - 1]]
        words.update(doubtful)
    return sorted(words)


def _as_given(doubtful: list[int], given: Sentence, kind: str, is_given: list[bool]) -> list[int]:
    marked, fresh = set(_highlights(given.comments, kind)), set(doubtful)
    return [
        at
        for at, is_kept in enumerate(is_given, 1)
        if (str(at) in marked if is_kept else at in fresh)
    ]


def _with_probabilities(sentence: Sentence, confidence: Confidence) -> Sentence:
    if not confidence:
        return sentence
    cells = [[] if cell == BLANK else [cell] for cell in sentence.misc]
    for column, values in confidence.items():
        for items, value in zip(cells, values, strict=True):
            if value is not None:
                items.append(f"{ATTRIBUTES[column]}={value:.2f}")
    comments, arcs = sentence.comments, of_arcs(confidence)
    if predicted := [value for value in arcs if value is not None]:
        comments += f"# confidence = {statistics.fmean(predicted):.2f}\n"
    return sentence.annotated(misc=["|".join(items) or BLANK for items in cells], comments=comments)


def highlighted(sentence: Sentence, tags: Iterable[int], arcs: Iterable[int]) -> Sentence:
    """Return the sentence with these tags and arcs, by word ID, highlighted for ConlluEditor."""
    comments = sentence.comments
    for kind, ids in (("tokens", tags), ("deprels", arcs)):
        if added := [str(word_id) for word_id in ids]:
            merged = dict.fromkeys(_highlights(comments, kind) + added)
            comments = (
                f"{_HIGHLIGHTS[kind].sub('', comments)}# highlight {kind} = {' '.join(merged)}\n"
            )
    return sentence if comments == sentence.comments else sentence.annotated(comments=comments)


def _highlights(comments: str, kind: str) -> list[str]:
    return " ".join(_HIGHLIGHTS[kind].findall(comments)).split()


def _doubtful(values: Sequence[float | None]) -> list[int]:
    return [at for at, p in enumerate(values, 1) if p is not None and round(p, 2) < DOUBTFUL]
