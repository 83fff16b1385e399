"""This module sets our results beside those of the paper on UDify, as Markdown."""

import statistics
from collections.abc import Collection, Sequence
from typing import NamedTuple

from treeling.experiments.tables import cell, format_number, table
from treeling.experiments.udify import paper

TREES = "trees"  # the UAS of a method's own trees, beside the parser's metrics


class Result(NamedTuple):
    """A result holds the scores of one run on one treebank."""

    method: str
    seed: int
    treebank: str
    words: int
    scores: dict[str, float]

    @property
    def language(self) -> str:
        """Return the treebank's language code."""
        return self.treebank.partition("_")[0]


def format_tables(results: Sequence[Result]) -> str:
    """Return the paper's tables, with our means over the seeds beside its figures.

    Several treebanks count as one test set, as in the paper.
    """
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
        return format_number(statistics.stdev(scores) if len(scores) > 1 else None)

    parsers, summaries, trees, spreads = [], [], [], []
    for method in methods:
        uas = [mean(method, group, "UAS") for group in groups]
        parsers.append(row(method, uas, paper.UAS.get(method, ())))
        summary = []
        for languages in (paper.ZERO_SHOT, others):
            summary += [mean(method, languages, "UAS"), mean(method, languages, *paper.REST)]
        summaries.append(row(method, summary, paper.SUMMARY.get(method, ())))
        if method != "baseline":
            cells = [format_number(mean(method, group, TREES), digits=1) for group in groups]
            trees.append([method, *cells])
        spreads.append([method, spread(method, paper.FEW_SHOT), spread(method, paper.ZERO_SHOT)])
    summary_header = ["method", "zero-shot UAS", "zero-shot rest", "other UAS", "other rest"]
    return "\n\n".join(
        [
            table("Table 2: UAS of the parser; ours (the paper's)", header, parsers),
            table("Table 3; ours (the paper's)", summary_header, summaries),
            table("UAS of the artificial trees", header, trees),
            table("Standard deviation of UAS over the seeds", ["method", *header[-2:]], spreads),
        ]
    )
