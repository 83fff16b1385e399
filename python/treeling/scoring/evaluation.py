"""This module scores a system's annotation against gold."""

from treeling.corpus import Labels
from treeling.scoring.comparison import Treebank, compare
from treeling.scoring.metrics import Score, f1_scores
from treeling.translit import SchemeLike, load_scheme
from treeling.translit.collapse import count_words
from treeling.translit.fit import warn_of_misfit

__all__ = ["evaluate", "score", "score_by_collapse"]


def evaluate(
    gold: Treebank,
    system: Treebank,
    *,
    partial: bool = False,
    lenient: bool = False,
    labels: Labels = "ud",
) -> dict[str, float]:
    """Return the F1 of each metric in percent, under its official name.

    The two sides may be tokenised differently. With `partial`, blank gold cells are left out, and
    so are metrics that have no gold at all. With `labels="own"`, relations and features count
    whole, and the metrics over UD's content words are left out.
    What a model wrote in untouched drafts of `gold` is left out, unless it has nothing else.
    """
    return f1_scores(score(gold, system, partial=partial, lenient=lenient, labels=labels))


def score(
    gold: Treebank,
    system: Treebank,
    *,
    partial: bool = False,
    lenient: bool = False,
    labels: Labels = "ud",
) -> dict[str, Score]:
    """Return the counts behind each figure of `evaluate`."""
    return compare(gold, system, partial=partial, lenient=lenient, labels=labels).scores()


def score_by_collapse(
    gold: Treebank,
    system: Treebank,
    scheme: SchemeLike,
    *,
    partial: bool = False,
    lenient: bool = False,
    labels: Labels = "ud",
) -> dict[str, dict[str, Score]]:
    """Return the scores of "all" words, of those with a "collapsed" letter, and of the "other"."""
    scheme = load_scheme(scheme)
    comparison = compare(gold, system, partial=partial, lenient=lenient, labels=labels)
    counts = count_words([*comparison.gold, *comparison.system])
    warn_of_misfit(scheme, counts.letters())
    touched = counts.collapse(scheme).touched_forms
    return {
        "all": comparison.scores(),
        "collapsed": comparison.scores(touched),
        "other": comparison.scores(counts.forms().keys() - touched),
    }
