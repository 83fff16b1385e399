"""FEATS is predicted feature by feature. This module lays the features' values out as a grid."""

from collections.abc import Iterable, Mapping, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from treeling.corpus import BLANK

__all__ = ["FeatureGrid", "FeatureInventory", "feature_pairs", "over_tags"]

# Features agree with each other, so a whole FEATS that the treebank has gets this logit on top.
SEEN_BONUS = 2.0
ANY_TAG = BLANK
# The logits are too sure of themselves to be weighed against those under another tag.
TEMPERATURE = 1.7


def feature_pairs(feats: str) -> list[str]:
    """Return the pairs, such as `Case=Erg`, of a cell of FEATS."""
    return [] if feats == BLANK else feats.split("|")


def over_tags(logits: Tensor, tag_probabilities: Tensor) -> Tensor:
    """Return logits [words, feature, value] that allow for doubt about the words' tags.

    `logits` has such scores for each of a few tags, the chosen one first, and `tag_probabilities`
    is [tags, words]. Of each tag's best FEATS, the one that is likeliest over all the tags comes
    out ahead, if the chosen tag allows its values.
    """
    by_tag = (logits / TEMPERATURE).log_softmax(3)
    best = by_tag.argmax(3, keepdim=True)  # [tags, words, feature, 1]
    # [candidate, tag, words]
    likelihoods = torch.stack([by_tag.take_along_dim(own[None], 3).sum((2, 3)) for own in best])
    expected = (likelihoods.exp() * tag_probabilities).sum(1) * likelihoods[:, 0].isfinite()
    chosen = best.take_along_dim(expected.argmax(0)[None, :, None, None], 0)[0]
    mixed = (logits.log_softmax(3) + tag_probabilities.log()[..., None, None]).logsumexp(0)
    mixed = mixed.masked_fill(logits[0].isinf(), -torch.inf)
    return mixed.scatter(2, chosen, mixed.amax(2, keepdim=True) + 0.01)


class FeatureGrid:
    """The grid has a row for each feature, and in it a place for each value. Place 0 is none."""

    def __init__(self, pairs: Iterable[str]) -> None:
        by_name: dict[str, list[str]] = {}
        for pair in sorted(pairs, key=lambda pair: (pair.lower(), pair)):
            by_name.setdefault(pair.partition("=")[0], [""]).append(pair)
        self.rows = [*by_name.values()] or [[""]]
        self.places = {
            pair: (row, place)
            for row, own in enumerate(self.rows)
            for place, pair in enumerate(own)
            if place
        }

    def encode(self, feats: str) -> list[int]:
        """Return the place of each feature's value. Unknown pairs are left out."""
        chosen = [0] * len(self.rows)
        for pair in feature_pairs(feats):
            if pair in self.places:
                row, place = self.places[pair]
                chosen[row] = place
        return chosen

    def decode(self, chosen: Sequence[int]) -> str:
        """Return the cell of FEATS that has the values in these places, in UD's order."""
        pairs = (row[place] for row, place in zip(self.rows, chosen, strict=True) if place)
        return "|".join(pairs) or BLANK


class FeatureInventory(nn.Module):
    """This layer has no weights. It puts logits on the grid, within what each UPOS allows."""

    pair_ids: Tensor  # [feature, value]: 1 + the pair's label ID, or 0
    is_allowed: Tensor  # [tags + 1, feature, value]; the last is for an unknown tag
    bundles: Tensor  # [bundles, feature]: the places of each whole FEATS that was seen
    is_seen: Tensor  # [tags + 1, bundles]

    def __init__(
        self, pairs: Sequence[str], tags: Sequence[str], bundles: Mapping[str, Sequence[str]]
    ) -> None:
        super().__init__()
        grid = FeatureGrid(pairs)
        pair_ids = torch.zeros(len(grid.rows), max(map(len, grid.rows)), dtype=torch.long)
        for number, pair in enumerate(pairs, 1):
            pair_ids[grid.places[pair]] = number
        seen = sorted({BLANK, *(feats for own in bundles.values() for feats in own)})
        places = torch.tensor([*map(grid.encode, seen)])
        by_tag = [{*bundles.get(tag, [BLANK]), *bundles.get(ANY_TAG, ())} for tag in tags]
        is_seen = torch.tensor([[feats in own for feats in seen] for own in (*by_tag, {*seen})])
        is_allowed = torch.zeros(len(is_seen), *pair_ids.shape, dtype=torch.bool)
        for allowed, own in zip(is_allowed, is_seen, strict=True):
            allowed.scatter_(1, places[own].T, True)
        is_allowed[..., 0] = True
        tables = {"pair_ids": pair_ids, "is_allowed": is_allowed, "bundles": places}
        for name, table in (tables | {"is_seen": is_seen}).items():
            self.register_buffer(name, table, persistent=False)

    def forward(self, pair_logits: Tensor, upos: Tensor) -> Tensor:
        """Return logits [words, feature, value] from those of the pairs, [words, pairs]."""
        tags = upos.clamp(min=-1)
        logits = functional.pad(pair_logits, (1, 0))[:, self.pair_ids]
        logits = logits.masked_fill(~self.is_allowed[tags], -torch.inf)
        return logits if self.training else self._favouring_seen(logits, pair_logits, tags)

    def _favouring_seen(self, logits: Tensor, pair_logits: Tensor, tags: Tensor) -> Tensor:
        """Return the logits with the best seen FEATS ahead, if it is within `SEEN_BONUS`."""
        features = torch.arange(len(self.pair_ids), device=logits.device)
        by_pair = functional.pad(pair_logits, (1, 0)).T.contiguous()
        totals = functional.embedding_bag(
            self.pair_ids[features, self.bundles], by_pair, mode="sum"
        )
        best_total, best = totals.T.masked_fill(~self.is_seen[tags], -torch.inf).max(1)
        is_near = best_total + SEEN_BONUS > logits.amax(2).sum(1)
        bonus = (SEEN_BONUS * is_near)[:, None, None].expand(-1, len(features), 1)
        return logits.scatter_add(2, self.bundles[best][..., None], bonus.to(logits))
