"""This module runs expectation-maximisation, and shows its progress."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from treeling import _core
from treeling._util.progress import log, progress_bar
from treeling.bigram.examples import AnySentence, as_corpus
from treeling.bigram.table import Table
from treeling.errors import InputError

__all__ = ["ITERATIONS", "SMOOTHING", "Fit", "fit"]

ITERATIONS = 10
SMOOTHING = 0.1


class Fit:
    """This is the outcome of `fit`. It holds the sentences too: keep only `table` to free them."""

    def __init__(
        self, learner: _core.bigram.Learner, sentences: int, log_likelihoods: list[float]
    ) -> None:
        self._learner = learner
        self._sentences = sentences
        self.table = Table(learner.table())
        self.log_likelihoods = log_likelihoods
        """Of all sentences at the start of each iteration, in nats, arc weights included."""

    def trees(self) -> list[list[int]]:
        """Return the best heads for the sentences learned from.

        Unlike `table.parse`, this leaves each sentence's own counts out if `fit` did.
        """
        with _progress("parsing", self._sentences) as report:
            return self._learner.trees(report)


def fit(
    sentences: Iterable[AnySentence],
    *,
    iterations: int = ITERATIONS,
    smoothing: float = SMOOTHING,
    leave_one_out: bool = False,
    quiet: bool = False,
) -> Fit:
    """Learn a table, starting from the sentences' heads, or uniformly if there are none.

    `sentences` is read once, and may be a stream. `smoothing` is the weight, in counts, of the
    back-off to word frequencies; with 0 a sentence may have no tree. With `leave_one_out`, each
    sentence is judged by the counts of the others only. `quiet` leaves the likelihoods unlogged.
    """
    if iterations < 0:
        raise InputError(f"{iterations} iterations cannot be run. Give 0 or more.")
    if not 0 <= smoothing <= _core.bigram.MAX_SMOOTHING:
        raise InputError(
            f"the smoothing must be from 0 to {_core.bigram.MAX_SMOOTHING:g}, not {smoothing}."
        )
    if leave_one_out and smoothing == 0:
        raise InputError("leaving a sentence's own counts out needs a smoothing above 0.")
    corpus = as_corpus(_counted(sentences), None)
    count = len(corpus)
    with _progress("finding word pairs", count) as report:
        learner = _core.bigram.Learner(corpus, smoothing, leave_one_out, report)
    log_likelihoods = []
    for iteration in range(1, iterations + 1):
        label = f"iteration {iteration}/{iterations}"
        with _progress(label, count) as report:
            log_likelihoods.append(learner.step(report))
        if not quiet:
            log.info("%s: log-likelihood %.3f", label, log_likelihoods[-1])
    return Fit(learner, count, log_likelihoods)


def _counted(sentences: Iterable[AnySentence]) -> Iterator[AnySentence]:
    with progress_bar("reading", "sentences", None) as bar:
        for sentence in sentences:
            yield sentence
            bar.update()


@contextmanager
def _progress(label: str, sentences: int) -> Iterator[Callable[[int], object]]:
    with progress_bar(label, "sentences", sentences) as bar:
        yield lambda done: bar.update(done - bar.n)
