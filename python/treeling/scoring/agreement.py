"""This module compares two annotations word by word."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from treeling.corpus import BLANK, Labels, Sentence, scored_relation

__all__ = ["ROOT", "GoldWord", "compare_words", "word_agreement"]

ROOT = -1
"""The head of a sentence's root, where words are indexed from 0 through all the sentences."""


class GoldWord(NamedTuple):
    """This is a gold word, with whether the system's annotation agrees with it.

    Words are indexed through all the sentences. A verdict is None where partial gold is blank.
    """

    system_index: int | None
    """The aligned word of the system, or None if the system cut the text otherwise."""
    tag: str
    head: int | None
    relation: str
    is_tag_correct: bool | None
    is_head_correct: bool | None
    is_relation_correct: bool | None
    """The subtypes of UD's relations are ignored, and so is the head."""

    @property
    def is_arc_correct(self) -> bool | None:
        """Return whether both the head and the relation are correct, as LAS counts."""
        if self.is_head_correct is None or self.is_relation_correct is None:
            return None
        return self.is_head_correct and self.is_relation_correct


def compare_words(
    gold: Iterable[Sentence],
    system: Iterable[Sentence],
    alignment: Sequence[int | None],
    *,
    partial: bool,
    labels: Labels,
) -> Iterator[GoldWord]:
    """Yield each gold word with its verdicts.

    `alignment` has the index of the system's word for each gold word, or None.
    """
    system_words = list(_words(system))
    for (tag, head, relation), index in zip(_words(gold), alignment, strict=True):
        is_tag_correct = is_head_correct = is_relation_correct = False
        if index is not None:
            system_tag, system_head, system_relation = system_words[index]
            aligned_head = head if head is None or head == ROOT else alignment[head]
            is_tag_correct = tag == system_tag
            is_head_correct = aligned_head is not None and aligned_head == system_head
            ours, theirs = (scored_relation(each, labels) for each in (relation, system_relation))
            is_relation_correct = ours == theirs
        yield GoldWord(
            index,
            tag,
            head,
            relation,
            None if partial and tag == BLANK else is_tag_correct,
            None if partial and head is None else is_head_correct,
            None if partial and relation == BLANK else is_relation_correct,
        )


def word_agreement(
    gold: Sentence, parsed: Sentence, labels: Labels = "ud"
) -> Iterator[tuple[str, int, bool]]:
    """Yield the column and word index of each annotated gold cell, and whether the parse agrees.

    The sentences must have the same words. A relation is judged as in LAS, and only under the
    correct head. That of the root is not judged.
    """
    words = compare_words([gold], [parsed], range(len(gold)), partial=True, labels=labels)
    for index, word in enumerate(words):
        if word.is_tag_correct is not None:
            yield "upos", index, word.is_tag_correct
        if word.is_head_correct is not None:
            yield "heads", index, word.is_head_correct
        if word.is_head_correct and word.head != ROOT and word.is_relation_correct is not None:
            yield "deprels", index, word.is_relation_correct


def _words(sentences: Iterable[Sentence]) -> Iterator[tuple[str, int | None, str]]:
    """Yield each word's tag, the index of its head among all the words, and its relation."""
    start = 0
    for sentence in sentences:
        for tag, head, relation in zip(
            sentence.upos, sentence.heads, sentence.deprels, strict=True
        ):
            if head is None:
                yield tag, None, relation
            elif head == 0:
                yield tag, ROOT, relation
            else:
                yield tag, start + head - 1, relation
        start += len(sentence)
