"""An arc prior scores labelled arcs by how well they fit a small treebank's own habits.

A network that has learned from a few sentences still has the habits of the model that it started
from, and scores each column alone. Plain counts of the treebank's arcs correct both faults.
"""

from collections.abc import Sequence

import torch
from torch import Tensor

from treeling.corpus import BLANK, base_relation
from treeling.rules.arc_counts import DISTANCES, N_OFFSETS, ArcCount

__all__ = ["ArcPrior"]

# All of these were chosen on dev. The weights are those of log probabilities.
ARC_WEIGHT = 0.45
OFFSET_WEIGHT = 0.5
HALF_WEIGHT_WORDS = 2000
# How many arcs each kind of smoothing is worth.
BACKOFF_ARCS = 20
OFFSET_BACKOFF_ARCS = 4
MIN_ARC_PROBABILITY = 1e-4


class ArcPrior:
    """A prior holds tables of probabilities. Their `side` is 1 where the head is to the right."""

    def __init__(
        self, arcs: Sequence[ArcCount], tags: Sequence[str], relations: Sequence[str]
    ) -> None:
        counts, roots = _count_tables(arcs, tags or [BLANK], relations)
        self.weight = HALF_WEIGHT_WORDS / (HALF_WEIGHT_WORDS + sum(arc.times for arc in arcs))

        by_offset = counts.sum((0, 2))  # [relation, offset]
        self.offsets = (_smoothed(by_offset, OFFSET_BACKOFF_ARCS) / _shares(by_offset)).log().T

        counts = counts.unflatten(3, (-1, 2)).sum(3)  # [tag, relation, head tag, side]
        by_relation = counts.sum((0, 2, 3)) + 0.3
        total = by_relation.sum() + roots.sum()
        independent = torch.einsum(
            "r,rt,rh,rs->trhs",
            by_relation / total,
            _smoothed(counts.sum((2, 3)).T),
            _smoothed(counts.sum((0, 3))),
            _smoothed(counts.sum((0, 2))),
        )
        counts = counts + BACKOFF_ARCS * independent
        roots = roots + BACKOFF_ARCS * (roots + 1 / len(roots)) / total
        by_tag = counts.sum((1, 2, 3)) + roots
        self.roots = roots / by_tag  # [tag]: the probability of hanging from ROOT
        self.arcs = (counts / by_tag[:, None, None, None]).permute(0, 3, 2, 1).contiguous()

    def arc_scores(self, tags: Tensor, head_tags: Tensor, offsets: Tensor) -> tuple[Tensor, Tensor]:
        """Return scores [words, k, relations] of labelled arcs, and [words] of arcs from ROOT.

        `tags` [words, tags] and `head_tags` [words, k, tags] are probabilities, and `offsets`
        [words, k] are the heads' positions less the words'.
        """
        is_right = offsets > 0
        by_head = (tags @ self.arcs.flatten(1)).unflatten(1, (-1, self.arcs.size(3)))
        arcs = _by_side(head_tags, is_right) @ by_head
        classes = 2 * torch.bucketize(offsets.abs(), torch.tensor(DISTANCES)) + is_right
        scores = ARC_WEIGHT * (arcs + MIN_ARC_PROBABILITY).log()
        scores += OFFSET_WEIGHT * self.offsets[classes]
        roots = ARC_WEIGHT * (tags @ self.roots + MIN_ARC_PROBABILITY).log()
        return self.weight * scores, self.weight * roots


def _count_tables(
    arcs: Sequence[ArcCount], tags: Sequence[str], relations: Sequence[str]
) -> tuple[Tensor, Tensor]:
    """Return counts [tag, relation, head tag, offset] of arcs, and [tag] of those from ROOT."""
    counts = torch.zeros(len(tags), len(relations), len(tags), N_OFFSETS).numpy()
    roots = torch.zeros(len(tags)).numpy()
    tag_ids, relation_ids = ({label: i for i, label in enumerate(x)} for x in (tags, relations))
    for tag, relation, head_tag, offset, times in arcs:
        number = relation_ids.get(relation, relation_ids.get(base_relation(relation)))
        if tag in tag_ids and head_tag is None:
            roots[tag_ids[tag]] += times
        elif tag in tag_ids and head_tag in tag_ids and number is not None:
            counts[tag_ids[tag], number, tag_ids[head_tag], offset] += times
    return torch.from_numpy(counts), torch.from_numpy(roots)


def _shares(counts: Tensor) -> Tensor:
    """Return each column's share of a table of counts, after adding one to each."""
    totals = counts.sum(0) + 1
    return totals / totals.sum()


def _smoothed(counts: Tensor, strength: float = 1) -> Tensor:
    """Return each row of counts as probabilities, drawn towards those of the whole table."""
    return (counts + strength * _shares(counts)) / (counts.sum(1, keepdim=True) + strength)


def _by_side(head_tags: Tensor, is_right: Tensor) -> Tensor:
    """Return [..., side * tags], which is zero on the side where the head is not."""
    return torch.cat([head_tags * ~is_right[..., None], head_tags * is_right[..., None]], -1)
