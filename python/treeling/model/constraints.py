"""Annotation that a person has given, and that a parse must keep."""

from collections.abc import Iterable, Sequence
from typing import cast

import torch
from torch import Tensor

from treeling.corpus import BLANK, MAX_WORDS, Sentence, base_relation
from treeling.corpus.confidence import Confidence, read_confidence
from treeling.errors import InputError
from treeling.model.examples import IGNORE_INDEX
from treeling.model.labels import ROOT_RELATION, are_given
from treeling.recipes.settings import Column

NOT_ROOT = -1
MOST_LISTED = 50
# Arcs seldom cross, so one that crosses a given arc is probably wrong. Chosen on dev.
CROSSING_PENALTY = 10.0


def check_given(sentences: Iterable[Sentence], name: str) -> None:
    """Refuse all the arcs that no tree can keep. `name` is the file's."""
    problems = []
    for sentence in sentences:
        problems += sentence.arc_problems()
        if len(sentence) > MAX_WORDS and set(given_heads(sentence)) != {IGNORE_INDEX}:
            problems.append(
                f"line {sentence.line}: the sentence has over {MAX_WORDS} words. Split it."
            )
    if problems:
        raise InputError("\n".join(f"{name}, {problem}" for problem in problems[:MOST_LISTED]))


def given_heads(sentence: Sentence) -> list[int]:
    """Each word's head, or else IGNORE_INDEX. A relation with no head says whether it is ROOT."""

    def by_relation(relation: str) -> int:
        if relation == BLANK:
            return IGNORE_INDEX
        return 0 if base_relation(relation) == ROOT_RELATION else NOT_ROOT

    cells = zip(sentence.heads, sentence.deprels, strict=True)
    return [by_relation(relation) if head is None else head for head, relation in cells]


def constrain(arcs: Tensor, heads: Tensor) -> Tensor:
    """`arcs` is [sentence, dependent, head], and `heads` is [sentence, dependent], ROOT at 0."""
    position = torch.arange(arcs.size(-1), device=arcs.device)
    is_given = heads[..., None] == position
    is_forbidden = (heads[..., None] >= 0) & ~is_given
    is_forbidden[..., 0] |= heads == NOT_ROOT
    return (arcs - CROSSING_PENALTY * _crosses(is_given)).masked_fill(is_forbidden, -torch.inf)


def _crosses(is_given: Tensor) -> Tensor:
    """For each arc, whether a given one has an end strictly inside it and one strictly outside."""
    ends = (is_given | is_given.mT).int()  # [sentence, one end, the other]
    # For an arc from `left` to `right`, sums run over the inner end, which lies between the two.
    to_the_left = (ends.cumsum(2) - ends).mT.triu(1)  # [sentence, left, inner end]
    to_the_right = (ends.flip(2).cumsum(2).flip(2) - ends).triu(1)  # [sentence, inner end, right]
    counts = to_the_left.cumsum(2) - to_the_left
    counts += to_the_right.flip(1).cumsum(1).flip(1) - to_the_right
    return (counts + counts.mT) > 0


def confidence_of(
    probabilities: dict[str, list[float]],
    heads: Sequence[int | None],
    given: Sentence,
    *,
    keep: bool,
) -> Confidence:
    """From calibrated `probabilities`. A kept label counts as certain, and keeps its old confidence."""
    earlier = read_confidence(given) if keep else {}
    is_kept = {
        column: are_given(given, cast(Column, column)) if keep else [False] * len(given)
        for column in (*probabilities, *earlier)
    }
    if "deprels" in probabilities:
        words = zip(
            heads, is_kept["heads"], probabilities["heads"], probabilities["deprels"], strict=True
        )
        probabilities["deprels"] = [
            (1 if has_head else of_head) * (of_relation if head else 1)
            for head, has_head, of_head, of_relation in words
        ]
    unknown = [None] * len(given)
    return {
        column: [
            old if kept else new
            for kept, old, new in zip(
                is_kept[column],
                earlier.get(column, unknown),
                probabilities.get(column, unknown),
                strict=True,
            )
        ]
        for column in is_kept
    }
