"""`treeling.crossval` scores a small treebank by k-fold cross-validation."""

import statistics
from collections.abc import Mapping
from dataclasses import replace
from typing import TypedDict

from treeling import scoring
from treeling._util.files import Paths, StrPath
from treeling.corpus import Labels
from treeling.lexicon import Lexicon
from treeling.recipes import DEFAULT_RECIPE, load_recipe
from treeling.training.data import read_annotated
from treeling.training.folds import cross_validate
from treeling.training.vector_cache import EncoderCache

__all__ = ["Spread", "crossval"]

# The words are given, so these would always be perfect.
SEGMENTATION_METRICS = ("Tokens", "Sentences", "Words")


class Spread(TypedDict):
    """A spread summarises one metric over the folds."""

    mean: float
    sd: float  # the sample standard deviation; 0 for a single fold
    folds: list[float]


def crossval(
    treebanks: Paths,
    folds: int = 5,
    *,
    lexicon: Paths = None,
    recipe: StrPath = DEFAULT_RECIPE,
    encoder: StrPath | None = None,
    seed: int = 0,
    settings: Mapping[str, object] | None = None,
    labels: Labels | None = None,
    lenient: bool = False,
) -> dict[str, Spread]:
    """Train once per fold, and score each metric on the filled cells of the fold left out."""
    chosen = load_recipe(recipe, settings, encoder, labels)
    data = read_annotated(chosen, treebanks, lenient=lenient)
    data = replace(data, lexicon=Lexicon.load(lexicon) or None)
    by_metric: dict[str, list[float]] = {}
    for held_out, results in cross_validate(data, chosen, folds, seed, EncoderCache()):
        parsed = [each.sentence for each in results]
        scores = scoring.evaluate(held_out, parsed, partial=True, labels=chosen.labels.scheme)
        for metric, score in scores.items():
            if metric not in SEGMENTATION_METRICS:
                by_metric.setdefault(metric, []).append(score)
    return {metric: spread_of(scores) for metric, scores in by_metric.items()}


def spread_of(scores: list[float]) -> Spread:
    """Return the mean and the standard deviation of the scores, with the scores."""
    deviation = statistics.stdev(scores) if len(scores) > 1 else 0.0
    return Spread(mean=statistics.fmean(scores), sd=deviation, folds=scores)
