"""Markdown tables of our results beside a paper's."""

from collections.abc import Sequence


def cell(ours: float | None, theirs: float | None, digits: int = 2) -> str:
    shown = ("–" if value is None else f"{value:.{digits}f}" for value in (ours, theirs))
    return "{} ({})".format(*shown)


def table(title: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = (f"| {' | '.join(cells)} |" for cells in (header, ["---"] * len(header), *rows))
    return "\n".join([title, "", *lines])
