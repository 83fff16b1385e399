"""The plain decoder chooses each column alone from its scores, as the papers do."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from treeling import decode
from treeling.model.constraints import NOT_ROOT, Constraints
from treeling.model.examples import IGNORE_INDEX
from treeling.model.layers import pad_words
from treeling.model.scores import Scores

__all__ = [
    "CROSSING_PENALTY",
    "DecodedBatch",
    "constrain_arcs",
    "constrained_arcs",
    "decode_batch",
    "with_other_columns",
]

# Arcs seldom cross, so one that crosses a given arc is probably wrong. Chosen on dev.
CROSSING_PENALTY = 10.0


class DecodedBatch(NamedTuple):
    """A decoded batch has the labels that a decoder chose, and the logits that it chose from."""

    labels: dict[str, Tensor]  # by column: label IDs [words]; for "heads", positions with ROOT at 0
    label_logits: dict[str, Tensor]  # by column: [words, labels]; relations at the chosen heads
    arc_logits: Tensor | None  # [sentence, dependent, head], under the constraints


def decode_batch(scores: Scores, constraints: Constraints | None = None) -> DecodedBatch:
    """Return the best tree with one root, and the best label in each column.

    The columns are chosen independently, except that relations follow the tree.
    """
    label_logits, arc_logits = dict(scores.tags), constrained_arcs(scores, constraints)
    labels = {}
    if arc_logits is not None:
        trees = decode.mst(arc_logits, scores.word_mask.sum(1))
        labels["heads"] = trees[:, 1:][scores.word_mask]
    if scores.score_relations is not None:
        label_logits["deprels"] = scores.score_relations(labels["heads"])
    return with_other_columns(DecodedBatch(labels, label_logits, arc_logits), scores, constraints)


def with_other_columns(
    decoded: DecodedBatch, scores: Scores, constraints: Constraints | None
) -> DecodedBatch:
    """Return the analysis with the best label in each column that has not been chosen yet."""
    labels, label_logits = dict(decoded.labels), dict(decoded.label_logits)
    for column, logits in label_logits.items():
        if column not in labels:
            labels[column] = logits.argmax(-1)
    upos = labels.get("upos", torch.full_like(scores.word_mask.nonzero()[:, 0], IGNORE_INDEX))
    if constraints is not None:
        upos = constraints.upos.where(constraints.upos != IGNORE_INDEX, upos)
    for column, score in scores.score_by_upos.items():
        label_logits[column] = score(upos)
        labels[column] = label_logits[column].argmax(-1)
    return DecodedBatch(labels, label_logits, decoded.arc_logits)


def constrained_arcs(scores: Scores, constraints: Constraints | None) -> Tensor | None:
    """Return the logits of a batch's arcs, if it has any, with the given heads forced."""
    if scores.arcs is None or constraints is None:
        return scores.arcs
    given_heads = pad_words(constraints.heads, scores.word_mask, IGNORE_INDEX)
    return constrain_arcs(scores.arcs, functional.pad(given_heads, (1, 0), value=IGNORE_INDEX))


def constrain_arcs(arcs: Tensor, heads: Tensor) -> Tensor:
    """Return the arcs' logits with the given heads forced, and arcs that cross them penalised.

    `arcs` is [sentence, dependent, head], and `heads` is [sentence, dependent], with ROOT at 0.
    """
    position = torch.arange(arcs.size(-1), device=arcs.device)
    is_given = heads[..., None] == position
    is_forbidden = (heads[..., None] >= 0) & ~is_given
    is_forbidden[..., 0] |= heads == NOT_ROOT
    return (arcs - CROSSING_PENALTY * _crosses(is_given)).masked_fill(is_forbidden, -torch.inf)


def _crosses(is_given: Tensor) -> Tensor:
    """Return, for each arc, whether a given one has one end strictly inside it and one outside."""
    ends = (is_given | is_given.mT).int()  # [sentence, one end, the other]
    # For an arc from `left` to `right`, sums run over the inner end, which lies between the two.
    to_the_left = (ends.cumsum(2) - ends).mT.triu(1)  # [sentence, left, inner end]
    to_the_right = (ends.flip(2).cumsum(2).flip(2) - ends).triu(1)  # [sentence, inner end, right]
    counts = to_the_left.cumsum(2) - to_the_left
    counts += to_the_right.flip(1).cumsum(1).flip(1) - to_the_right
    return (counts + counts.mT) > 0
