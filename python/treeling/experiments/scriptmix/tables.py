"""This module sets our results beside the ScriptMix paper's, as Markdown."""

import statistics
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from treeling.experiments.scriptmix import paper
from treeling.experiments.scriptmix.paper import Row
from treeling.experiments.tables import cell, table

FEW_SHOT = ("32", "16")


class Result(NamedTuple):
    """A result is the test score of one run."""

    recipe: str
    language: str
    shots: str
    metric: str
    score: float
    parameters: int  # in the encoder, as the paper counts them


def format_tables(results: Sequence[Result]) -> str:
    """Return the paper's tables, with "ours (the paper's)" in each cell.

    A dash stands for what is missing on either side.
    """
    tables = [*_score_tables(results), *_summary_tables(results)]
    return "\n\n".join(tables)


def _score_tables(results: Sequence[Result]) -> Iterator[str]:
    for (metric, shots), published in paper.SCORES.items():
        ran = [r.recipe for r in results if (r.metric, r.shots) == (metric, shots)]
        if not ran:
            continue
        rows = []
        for row in dict.fromkeys([*published, *((name,) for name in ran)]):
            ours = [_best(results, row, language, shots, metric) for language in paper.TREEBANKS]
            theirs = published.get(row) or [None] * len(ours)
            cells = map(cell, [*ours, _mean(ours)], [*theirs, _mean(theirs)])
            rows.append([_name(row), *cells])
        if shots == "full":
            title = f"Table 4: {metric}, all data"
        else:
            title = f"Table 3: {metric}, {shots} sentences"
        yield _table(title, ["recipe", *paper.TREEBANKS, "mean"], rows)


def _summary_tables(results: Sequence[Result]) -> Iterator[str]:
    def few_shot_mean(row: Row, metric: str) -> float | None:
        cells = ((language, shots) for language in paper.TREEBANKS for shots in FEW_SHOT)
        return _mean(_best(results, row, *where, metric) for where in cells)

    rows = [
        [_name(row), cell(few_shot_mean(row, "UPOS"), upos), cell(few_shot_mean(row, "LAS"), las)]
        for row, (upos, las) in paper.ABLATION.items()
    ]
    yield _table("Table 5: means of 16 and 32 sentences", ["recipe", "UPOS", "LAS"], rows)
    counted = {result.recipe: result.parameters / 2**20 for result in results}
    rows = [
        [name, cell(counted.get(name), size), cell(few_shot_mean((name,), "UPOS"), upos)]
        for name, (size, upos) in paper.PARAMETERS.items()
    ]
    yield _table("Table 6: parameters trained", ["recipe", "parameters / 2^20", "UPOS"], rows)


def _best(results: Sequence[Result], row: Row, *where: str) -> float | None:
    """Return the best mean of the row's recipes, for a language, a size and a metric."""
    means = [_mean(r.score for r in results if r[:4] == (name, *where)) for name in row]
    known = [mean for mean in means if mean is not None]
    return max(known) if len(known) == len(row) else None


def _mean(values: Iterable[float | None]) -> float | None:
    """Return the mean, or None if a value is missing, since a mean of some is not comparable."""
    given = list(values)
    known = [value for value in given if value is not None]
    return statistics.fmean(known) if known and len(known) == len(given) else None


def _name(row: Row) -> str:
    return row[0] if len(row) == 1 else f"best of {' and '.join(row)}"


def _table(title: str, header: list[str], rows: list[list[str]]) -> str:
    return table(f"{title}; ours (the paper's)", header, rows)
