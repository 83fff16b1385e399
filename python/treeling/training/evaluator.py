"""Scores during training: on dev, to choose the weights, and on watched treebanks, to be seen."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from treeling import scoring
from treeling._util import distributed
from treeling._util.files import open_output
from treeling._util.progress import log
from treeling.corpus import Sentence
from treeling.parser import ParseResult
from treeling.training.checkpoint import Progress
from treeling.training.sampler import BatchSampler
from treeling.training.vector_cache import CachingParser

DEV = "dev"
METRICS = ("UPOS", "UFeats", "Lemmas", "UAS", "LAS")


def main_scores(gold: Sequence[Sentence], results: Iterable[ParseResult]) -> dict[str, float]:
    """On the cells that `gold` has."""
    scores = scoring.evaluate(gold, [each.sentence for each in results], partial=True)
    return {metric: scores[metric] for metric in METRICS if metric in scores}


class Evaluator:
    def __init__(
        self, parser: CachingParser, treebanks: Mapping[str, Sequence[Sentence]], path: Path | None
    ) -> None:
        """The history is written to `path` anew at each validation."""
        self.parser, self.treebanks, self.path = parser, treebanks, path
        self.earlier: list[dict[str, Any]] = []  # the history of finished rounds

    def validate(self, plan: BatchSampler, progress: Progress) -> float | None:
        """Adds to the round's history, and returns the sum of dev's scores."""
        before = self.earlier[-1] if self.earlier else {"epoch": 0, "step": 0}
        when = {
            "epoch": round(before["epoch"] + plan.epochs_at(progress.step), 2),
            "step": before["step"] + progress.step,
        }
        total = self._enter(when, progress.history)
        self.write(progress.history)
        return total

    def scores(self, name: str) -> dict[str, float]:
        gold = self.treebanks[name]
        return main_scores(gold, self.parser.predict_all(gold, with_arcs=False))

    def end_training(self) -> float:
        """For weights that changed after the last step: their scores take that step's place."""
        when = {key: self.earlier[-1][key] for key in ("epoch", "step")}
        del self.earlier[-len(self.treebanks) :]
        total = self._enter(when, self.earlier)
        self.write()
        return total or 0

    def _enter(self, when: dict[str, Any], history: list[dict[str, Any]]) -> float | None:
        total = None
        for name in self.treebanks:
            scores = self.scores(name)
            log.info("%s: %s", name, "  ".join(f"{m} {score:.1f}" for m, score in scores.items()))
            history.append(when | {"treebank": name} | {m: round(s, 2) for m, s in scores.items()})
            if name == DEV:
                total = sum(scores.values())
        return total

    def end_round(self, history: list[dict[str, Any]]) -> None:
        self.earlier += history
        self.write()

    def write(self, current: Sequence[dict[str, Any]] = ()) -> None:
        if self.path and distributed.rank() == 0:
            with open_output(self.path) as file:
                for row in (*self.earlier, *current):
                    file.write(f"{json.dumps(row, ensure_ascii=False)}\n".encode())
