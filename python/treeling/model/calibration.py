"""From a network's scores, which are far too sure, to probabilities that hold."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import torch
from torch import Tensor

from treeling import decode
from treeling.recipes.settings import Strict

# Softened scores keep the difference between "sure" and "very sure".
ARC_TEMPERATURE = 2
# Some word must be the root, which makes the likeliest look surer than it is. In log odds.
ROOT_DISCOUNT = 1.5
# How firmly a curve's intercept and slope resist new data: the inverse of a variance.
PRIOR_PRECISION = {"upos": (30, 60), "heads": (80, 200), "deprels": (30, 60)}
LEAST_CHANCE = 1e-3
NEWTON_STEPS = 20


def confidence_logits(
    best: Mapping[str, Tensor], scores: Mapping[str, Tensor], word_mask: Tensor
) -> dict[str, Tensor]:
    """By column, the log odds of each word's best label: [words]. Arcs' are tree marginals."""
    tagged = (column for column in ("upos", "deprels") if column in scores)
    logits = {column: scores[column].softmax(-1).amax(-1).logit(LEAST_CHANCE) for column in tagged}
    if "heads" in scores:
        arcs = decode.marginals(
            scores["heads"] / ARC_TEMPERATURE, word_mask.sum(1), projective=False
        )
        probabilities = arcs[:, 1:][word_mask].gather(1, best["heads"][:, None])[:, 0]
        logits["heads"] = probabilities.logit(LEAST_CHANCE) - ROOT_DISCOUNT * (best["heads"] == 0)
    return logits


class PlattScaler(NamedTuple):
    """Platt's scaling of log odds."""

    intercept: float
    slope: float

    def apply(self, logits: Sequence[float]) -> list[float]:
        return (self.intercept + self.slope * torch.tensor(logits)).sigmoid().tolist()

    def refitted(
        self, outcomes: Sequence[tuple[float, bool]], firmness: Sequence[float]
    ) -> "PlattScaler":
        """The likeliest curve near this one, given log odds and whether their label was right."""
        if not outcomes:
            return self
        logits, is_right = torch.tensor(outcomes, dtype=torch.float64).T
        inputs = torch.stack([torch.ones_like(logits), logits], 1)
        prior, precision = (logits.new_tensor(each) for each in (self, firmness))
        weights = torch.zeros_like(prior)  # from which Newton's steps do not overshoot
        for _ in range(NEWTON_STEPS):
            chance = (inputs @ weights).sigmoid()
            gradient = inputs.T @ (chance - is_right) + precision * (weights - prior)
            curvature = (inputs.T * chance * (1 - chance)) @ inputs + precision.diag()
            weights -= torch.linalg.solve(curvature, gradient)
        return PlattScaler(*(round(weight, 3) for weight in weights.tolist()))


class Calibration(Strict):
    """The defaults were fitted on dev, for 32-sentence models of four languages."""

    upos: PlattScaler = PlattScaler(-0.23, 0.94)
    heads: PlattScaler = PlattScaler(0.17, 0.69)
    deprels: PlattScaler = PlattScaler(-0.11, 0.85)  # given that the head is right

    def apply(self, logits: Mapping[str, Sequence[float]]) -> dict[str, list[float]]:
        return {column: curve.apply(logits[column]) for column, curve in self if column in logits}

    def refitted(
        self, outcomes: Mapping[str, Sequence[tuple[float, bool]]], trust: float = 1
    ) -> Self:
        """With less `trust` in these curves, the outcomes count for more."""
        firmness = {
            column: [trust * each for each in PRIOR_PRECISION[column]] for column, _ in self
        }
        return type(self)(
            **{c: curve.refitted(outcomes.get(c, ()), firmness[c]) for c, curve in self}
        )
