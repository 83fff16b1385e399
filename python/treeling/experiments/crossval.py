"""K-fold cross-validation: what to expect of a treebank too small to spare a test set."""

import random
import statistics
from collections.abc import Mapping, Sequence
from typing import TypedDict

from treeling import scoring
from treeling.corpus import Sentence
from treeling.errors import InputError
from treeling.files import Paths, StrPath
from treeling.progress import log
from treeling.recipes import DEFAULT_RECIPE, load_recipe
from treeling.training.data import Data, read_annotated
from treeling.training.start import starter_has_seen
from treeling.training.supervised import fit_parser
from treeling.translit import normalize

# The words are given, so these would always be perfect.
SEGMENTATION_METRICS = ("Tokens", "Sentences", "Words")


class Spread(TypedDict):
    mean: float
    sd: float  # the sample standard deviation; 0 for a single fold
    folds: list[float]


def crossval(
    treebanks: Paths,
    folds: int = 5,
    *,
    recipe: StrPath = DEFAULT_RECIPE,
    encoder: StrPath | None = None,
    seed: int = 0,
    settings: Mapping[str, object] | None = None,
    lenient: bool = False,
) -> dict[str, Spread]:
    """Train once per fold, and score each metric on the filled cells of the fold left out."""
    chosen = load_recipe(recipe, settings, encoder)
    sentences = read_annotated(chosen, treebanks, lenient=lenient).sentences
    parts = cut_folds(sentences, folds, seed)
    if chosen.training.start == "starter" and starter_has_seen(sentences):
        log.info("Starting from scratch, since the starter model has learned these sentences")
        chosen = load_recipe(chosen, {"training.start": ""})
    by_metric: dict[str, list[float]] = {}
    for number, held_out in enumerate(parts, 1):
        log.info("Fold %d of %d", number, folds)
        rest = Data([[sentence for part in parts if part is not held_out for sentence in part]])
        parser = fit_parser(rest, chosen, rest.origin(chosen, seed))
        scores = scoring.evaluate(held_out, list(parser.annotate(held_out)), partial=True)
        for metric, score in scores.items():
            if metric not in SEGMENTATION_METRICS:
                by_metric.setdefault(metric, []).append(score)
    return {metric: spread_of(scores) for metric, scores in by_metric.items()}


def spread_of(scores: list[float]) -> Spread:
    deviation = statistics.stdev(scores) if len(scores) > 1 else 0.0
    return Spread(mean=statistics.fmean(scores), sd=deviation, folds=scores)


def cut_folds(sentences: Sequence[Sentence], folds: int, seed: int) -> list[list[Sentence]]:
    """Repeats of a sentence share a fold, so that none is both learned and scored."""
    repeats: dict[tuple[str, ...], list[Sentence]] = {}
    for sentence in sentences:
        repeats.setdefault(tuple(normalize(sentence.forms)), []).append(sentence)
    if not 2 <= folds <= len(repeats):
        raise InputError(
            f"{len(repeats)} different sentences cannot be cut into {folds} folds. "
            "Use at least 2 folds, and no more than there are sentences."
        )
    groups = list(repeats.values())
    random.Random(seed).shuffle(groups)
    return [[sentence for group in groups[k::folds] for sentence in group] for k in range(folds)]
