"""This module holds the counts and rates of the CoNLL 2018 metrics."""

from typing import NamedTuple

__all__ = ["Score", "f1_scores", "table"]


class Score(NamedTuple):
    """A score holds one metric's counts. Its rates are in percent."""

    correct: int
    gold: int
    system: int
    aligned: int | None
    """The number of aligned words. It is None for Tokens, Sentences and Words."""

    @property
    def precision(self) -> float:
        """Return the share of the system's items that are correct."""
        return _percent(self.correct, self.system)

    @property
    def recall(self) -> float:
        """Return the share of the gold items that the system has."""
        return _percent(self.correct, self.gold)

    @property
    def f1(self) -> float:
        """Return the harmonic mean of precision and recall."""
        return _percent(2 * self.correct, self.gold + self.system)

    @property
    def aligned_accuracy(self) -> float | None:
        """Return the share of the aligned words that are correct."""
        return None if self.aligned is None else _percent(self.correct, self.aligned)


def f1_scores(scores: dict[str, Score]) -> dict[str, float]:
    """Return the F1 of each metric, in percent."""
    return {metric: result.f1 for metric, result in scores.items()}


def table(scores: dict[str, Score]) -> str:
    """Return the scores as the official scorer prints them."""
    headings = ["Precision", "Recall", "F1 Score", "AligndAcc"]
    lines = [" |".join(["Metric    ", *(f"{heading:>10}" for heading in headings)])]
    lines.append("+".join(["-" * 11] * 5))
    for metric, result in scores.items():
        rates = [result.precision, result.recall, result.f1, result.aligned_accuracy]
        cells = ["" if rate is None else f"{rate:10.2f}" for rate in rates]
        lines.append(" |".join([f"{metric:10}", *cells]))
    return "\n".join(lines)


def _percent(part: int, whole: int) -> float:
    return 100 * (part / whole) if whole else 0.0
