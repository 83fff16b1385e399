"""This module scores a model during training, on dev and on watched treebanks."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from treeling import scoring
from treeling._util import distributed
from treeling._util.files import open_output
from treeling._util.progress import log
from treeling.corpus import Labels, Sentence
from treeling.model.summary import SentenceSet, TrainingSummary
from treeling.parser import ParseResult
from treeling.training.checkpoint import Progress
from treeling.training.data import TrainingData
from treeling.training.gold import checked, report_overlap, scorable
from treeling.training.sampler import BatchSampler
from treeling.training.vector_cache import CachingParser

DEV = "dev"
METRICS = ("UPOS", "UFeats", "Lemmas", "UAS", "LAS")


def main_scores(
    gold: Sequence[Sentence], results: Iterable[ParseResult], labels: Labels
) -> dict[str, float]:
    """Return the main metrics, on the cells that `gold` has."""
    scores = scoring.evaluate(
        gold, [each.sentence for each in results], partial=True, labels=labels
    )
    return {metric: scores[metric] for metric in METRICS if metric in scores}


def treebanks_to_score(
    data: TrainingData, inherited: TrainingSummary
) -> dict[str, Sequence[Sentence]]:
    """Return dev without what the model learns, and the watched treebanks, all without drafts."""
    if not (data.dev or data.watched):
        return {}
    learned = inherited.learned | SentenceSet.of(data.sentences)
    report_overlap(DEV, data.dev, learned, "they are left out of it")
    scored: dict[str, Sequence[Sentence]] = {DEV: scorable(data.dev, learned)}
    for name, sentences in data.watched.items():
        report_overlap(name, sentences, learned, "its history is too high")
        scored[name] = checked(sentences)
    return {name: sentences for name, sentences in scored.items() if sentences}


class Evaluator:
    """An evaluator scores a model in training, and writes its history to `path` each time."""

    def __init__(
        self, parser: CachingParser, treebanks: Mapping[str, Sequence[Sentence]], path: Path | None
    ) -> None:
        self.parser, self.treebanks, self.path = parser, treebanks, path
        self.history: list[dict[str, Any]] = []  # of the finished rounds

    def validate(self, sampler: BatchSampler, progress: Progress) -> float | None:
        """Add to the round's history, and return the sum of dev's scores."""
        before = self.history[-1] if self.history else {"epoch": 0, "step": 0}
        when = {
            "epoch": round(before["epoch"] + sampler.epochs_at(progress.step), 2),
            "step": before["step"] + progress.step,
        }
        total = self._score_all(when, progress.history)
        self.write_history(progress.history)
        return total

    def scores(self, name: str) -> dict[str, float]:
        """Return the present scores on one treebank."""
        gold = self.treebanks[name]
        labels = self.parser.model.network.recipe.labels.scheme
        return main_scores(gold, self.parser.predict_all(gold), labels)

    def rescore_last_step(self) -> float:
        """Replace the last step's scores by those of the present weights, and return dev's sum."""
        when = {key: self.history[-1][key] for key in ("epoch", "step")}
        del self.history[-len(self.treebanks) :]
        total = self._score_all(when, self.history)
        self.write_history()
        return total or 0

    def _score_all(self, when: dict[str, Any], history: list[dict[str, Any]]) -> float | None:
        total = None
        for name in self.treebanks:
            scores = self.scores(name)
            log.info("%s: %s", name, "  ".join(f"{m} {score:.1f}" for m, score in scores.items()))
            history.append(when | {"treebank": name} | {m: round(s, 2) for m, s in scores.items()})
            if name == DEV:
                total = sum(scores.values())
        return total

    def end_round(self, history: list[dict[str, Any]]) -> None:
        """Add a finished round's rows to the history."""
        self.history += history
        self.write_history()

    def write_history(self, current: Sequence[dict[str, Any]] = ()) -> None:
        """Write the rows of the finished rounds, and then those of the `current` one."""
        if self.path and distributed.rank() == 0:
            with open_output(self.path) as file:
                for row in (*self.history, *current):
                    file.write(f"{json.dumps(row, ensure_ascii=False)}\n".encode())
