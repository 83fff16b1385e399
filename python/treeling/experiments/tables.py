"""This module writes Markdown tables of our results beside a paper's."""

from collections.abc import Sequence


def format_number(value: float | None, digits: int = 2) -> str:
    """Return the rounded number, or a dash for None."""
    return "–" if value is None else f"{value:.{digits}f}"


def cell(ours: float | None, theirs: float | None, digits: int = 2) -> str:
    """Return our figure, followed by the paper's in brackets."""
    return f"{format_number(ours, digits)} ({format_number(theirs, digits)})"


def table(title: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Return a Markdown table under its title."""
    lines = (f"| {' | '.join(cells)} |" for cells in (header, ["---"] * len(header), *rows))
    return "\n".join([title, "", *lines])
