"""Our results beside the paper's, as Markdown."""

import statistics
from collections.abc import Collection, Sequence
from typing import NamedTuple

from treeling.experiments.tables import cell, table
from treeling.experiments.udify import paper

TREES = "trees"  # the UAS of a method's own trees, beside the parser's metrics


class Result(NamedTuple):
    method: str
    seed: int
    treebank: str
    words: int
    scores: dict[str, float]

    @property
    def language(self) -> str:
        return self.treebank.partition("_")[0]


def format_tables(results: Sequence[Result]) -> str:
    """Means over the seeds. Several treebanks count as one test set, as in the paper."""
    methods = [*dict.fromkeys(result.method for result in results)]
    groups = [*([code] for code in paper.TREEBANKS), paper.FEW_SHOT, paper.ZERO_SHOT]
    others = {result.language for result in results} - paper.TREEBANKS.keys()
    header = ["method", *paper.TREEBANKS, "few-shot", "zero-shot"]

    def by_seed(method: str, languages: Collection[str], metrics: Sequence[str]) -> list[float]:
        runs: dict[int, list[tuple[float, int]]] = {}
        for result in results:
            if result.method == method and result.language in languages:
                scores = [result.scores[metric] for metric in metrics if metric in result.scores]
                if scores:
                    runs.setdefault(result.seed, []).append(
                        (statistics.fmean(scores), result.words)
                    )
        return [statistics.fmean(*zip(*run, strict=True)) for run in runs.values()]

    def mean(method: str, languages: Collection[str], *metrics: str) -> float | None:
        scores = by_seed(method, languages, metrics)
        is_whole = set(languages) <= {result.language for result in results}
        return statistics.fmean(scores) if scores and is_whole else None

    def row(method: str, ours: list[float | None], published: Sequence[float | None]) -> list[str]:
        theirs = published or [None] * len(ours)
        return [method, *(cell(*pair, digits=1) for pair in zip(ours, theirs, strict=True))]

    def spread(method: str, languages: Collection[str]) -> str:
        scores = by_seed(method, languages, ["UAS"])
        return f"{statistics.stdev(scores):.2f}" if len(scores) > 1 else "–"

    parsers = [row(m, [mean(m, g, "UAS") for g in groups], paper.UAS.get(m, ())) for m in methods]
    summaries = [
        row(
            method,
            [mean(method, g, *m) for g in (paper.ZERO_SHOT, others) for m in (["UAS"], paper.REST)],
            paper.SUMMARY.get(method, ()),
        )
        for method in methods
    ]
    trees = [
        [
            method,
            *("–" if (uas := mean(method, g, TREES)) is None else f"{uas:.1f}" for g in groups),
        ]
        for method in methods
        if method != "baseline"
    ]
    spreads = [[method, *(spread(method, group) for group in groups[-2:])] for method in methods]
    summary_header = ["method", "zero-shot UAS", "zero-shot rest", "other UAS", "other rest"]
    return "\n\n".join(
        [
            table("Table 2: UAS of the parser; ours (the paper's)", header, parsers),
            table("Table 3; ours (the paper's)", summary_header, summaries),
            table("UAS of the artificial trees", header, trees),
            table("Standard deviation of UAS over the seeds", ["method", *header[-2:]], spreads),
        ]
    )
