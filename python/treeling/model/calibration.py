"""Calibration turns a network's log odds, which are far too sure, into probabilities that hold."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import torch

from treeling.recipes.settings import Strict

__all__ = ["BY_ANALOGY", "Calibration", "PlattScaler"]

# How firmly a scaler's intercept and slope resist new data: the inverse of a variance.
PRIOR_PRECISION = {
    "upos": (30, 60),
    "heads": (80, 200),
    "deprels": (30, 60),
    "feats": (10, 30),
    "lemmas": (10, 30),
}
NEWTON_STEPS = 20


class PlattScaler(NamedTuple):
    """A Platt scaler is a logistic regression from log odds to a probability."""

    intercept: float
    slope: float

    def apply(self, logits: Sequence[float]) -> list[float]:
        """Return the probability for each of the log odds."""
        return (self.intercept + self.slope * torch.tensor(logits)).sigmoid().tolist()

    def refitted(
        self, outcomes: Sequence[tuple[float, bool]], prior_precision: Sequence[float]
    ) -> "PlattScaler":
        """Return the likeliest scaler near this one, given log odds and whether each was right."""
        if not outcomes:
            return self
        logits, is_right = torch.tensor(outcomes, dtype=torch.float64).T
        inputs = torch.stack([torch.ones_like(logits), logits], 1)
        prior, precision = logits.new_tensor(self), logits.new_tensor(prior_precision)
        weights = torch.zeros_like(prior)  # from which Newton's steps do not overshoot
        for _ in range(NEWTON_STEPS):
            predicted = (inputs @ weights).sigmoid()
            gradient = inputs.T @ (predicted - is_right) + precision * (weights - prior)
            hessian = (inputs.T * predicted * (1 - predicted)) @ inputs + precision.diag()
            weights -= torch.linalg.solve(hessian, gradient)
        return PlattScaler(*(round(weight, 3) for weight in weights.tolist()))


class Calibration(Strict):
    """A model's calibration has a scaler for each column that gets a confidence.

    The defaults were fitted on dev, for 32-sentence models of four languages.
    """

    upos: PlattScaler = PlattScaler(-0.23, 0.94)
    heads: PlattScaler = PlattScaler(0.17, 0.69)
    deprels: PlattScaler = PlattScaler(-0.11, 0.85)  # given that the head is right
    feats: PlattScaler = PlattScaler(0, 0.7)
    lemmas: PlattScaler = PlattScaler(-0.5, 0.5)

    def apply(self, logits: Mapping[str, Sequence[float]]) -> dict[str, list[float]]:
        """Return the probabilities for the columns that `logits` has."""
        return {column: scaler.apply(logits[column]) for column, scaler in self if column in logits}

    def refitted(
        self, outcomes: Mapping[str, Sequence[tuple[float, bool]]], trust: float = 1
    ) -> Self:
        """Return these scalers moved towards the outcomes: the less `trust`, the further."""
        scalers = {}
        for column, scaler in self:
            precision = [trust * value for value in PRIOR_PRECISION[column]]
            scalers[column] = scaler.refitted(outcomes.get(column, ()), precision)
        return type(self)(**scalers)


# Where a model that finds its lemmas by analogy starts from.
BY_ANALOGY = Calibration(lemmas=PlattScaler(0, 1))
