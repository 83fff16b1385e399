"""Scores during training: on dev, to choose the weights, and on watched treebanks, to be seen."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from treeling import processes, scoring
from treeling.corpus import Sentence
from treeling.files import open_output
from treeling.progress import log
from treeling.training.checkpoint import Progress
from treeling.training.vectors import CachingParser

DEV = "dev"
METRICS = ("UPOS", "UFeats", "Lemmas", "UAS", "LAS")


class Examiner:
    def __init__(
        self,
        parser: CachingParser,
        treebanks: Mapping[str, Sequence[Sentence]],
        epochs_at: Callable[[int], float],
        history: Path | None,
    ) -> None:
        """`history` is written anew at each validation."""
        self.parser, self.treebanks, self.history = parser, treebanks, history
        self.epochs_at = epochs_at

    def validate(self, progress: Progress) -> float | None:
        """Adds to the history, and returns the sum of dev's scores."""
        total = None
        for name, gold in self.treebanks.items():
            parsed = [sentence for sentence, _ in self.parser.analyse_all(gold, with_arcs=False)]
            scores = scoring.evaluate(gold, parsed, partial=True)
            shown = {metric: scores[metric] for metric in METRICS if metric in scores}
            log.info("%s: %s", name, "  ".join(f"{m} {score:.1f}" for m, score in shown.items()))
            step = progress.step
            when = {"epoch": self.epochs_at(step), "step": step, "treebank": name}
            progress.history.append(when | {m: round(score, 2) for m, score in shown.items()})
            if name == DEV:
                total = sum(shown.values())
        self.write(progress.history)
        return total

    def write(self, rows: Iterable[Mapping[str, object]]) -> None:
        if self.history and processes.rank() == 0:
            with open_output(self.history) as file:
                file.writelines(f"{json.dumps(row, ensure_ascii=False)}\n".encode() for row in rows)
