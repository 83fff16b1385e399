"""This module parses CSV and TSV as spreadsheets save them, and finds their columns by name."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import TypeAlias

from treeling.errors import InputError

Headings: TypeAlias = Mapping[str, Sequence[str]]
_DELIMITERS = "\t;,"
_EXCEL_HINT = re.compile(r'\A"?sep=(.)"?$', re.MULTILINE)
_LANGUAGE = re.compile(r"^(gloss|translation|meaning|definition)[-_ .](?!id$)[a-z]{2,3}$")
_ENGLISH = re.compile(r"(?<![a-z])(en|eng|english)(?![a-z])", re.IGNORECASE)
_SAMPLE_ROWS = 50  # the header and the delimiter are found among so many rows


@dataclass(frozen=True)
class Row:
    """A row has its cells, without the spaces around them, and the line on which it starts."""

    cells: tuple[str, ...]
    line: int

    def cell(self, column: int | None) -> str:
        """Return a cell, or "" where there is no such column or the row ends before it."""
        return self.cells[column] if column is not None and column < len(self.cells) else ""


@dataclass(frozen=True)
class Table:
    """A table has the rows below its header, or all its rows if no header was found."""

    header: Row | None
    columns: dict[str, int]
    """This gives the position of each column that the header names."""
    rows: list[Row]


@lru_cache(1024)
def heading_key(heading: str) -> str:
    """Return a heading without case, accents, punctuation, or a remark such as a language."""
    bare = re.sub(r"(?<=\w)\s*[(\[].*[)\]]\s*$", "", heading.casefold())
    bare = _LANGUAGE.sub(r"\1", bare)
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", bare)))


def parse_table(text: str, name: str, headings: Headings) -> Table:
    """Return the table in a text. Title rows, empty rows and repeated headers are left out.

    `headings` gives each wanted column's possible headings, the best first.
    """
    if hint := _EXCEL_HINT.match(text):
        text, delimiter = text[hint.end() :], hint[1]
    else:
        delimiter = max(_DELIMITERS, key=lambda candidate: _fit(text, candidate, headings))
    rows = _all_rows(text, delimiter, name)
    header = _header(rows[:_SAMPLE_ROWS], headings)
    if header is None:
        return Table(None, {}, rows)
    below = [row for row in rows if row.line > header.line and row.cells != header.cells]
    for row in below:
        if len(header.cells) > 1 and any(row.cells[len(header.cells) :]):
            raise InputError(
                f"{name}, line {row.line}: the row has more cells than the header. Put quotation "
                f"marks around a cell that holds {delimiter!r}, or give every column a heading."
            )
    return Table(header, _columns(header, headings), below)


def _fit(text: str, delimiter: str, headings: Headings) -> tuple[int, int]:
    """Return how many columns a delimiter finds by name, and how many rows it cuts alike."""
    lines = filter(str.strip, text[:100_000].split("\n"))
    cut = (next(csv.reader([line], delimiter=delimiter)) for line in islice(lines, _SAMPLE_ROWS))
    rows = [Row(tuple(cells), 0) for cells in cut if len(cells) > 1]
    header = _header(rows, headings)
    widths = Counter(len(row.cells) for row in rows)
    # Tabs are rare inside cells, so every row that has one speaks for them.
    alike = len(rows) if delimiter == "\t" else max(widths.values(), default=0)
    return len(_columns(header, headings)) if header else 0, alike


def _all_rows(text: str, delimiter: str, name: str) -> list[Row]:
    try:
        return list(_rows(text, delimiter, name, quoted=True))
    except InputError:
        if delimiter != "\t":
            raise
    # TSV that no spreadsheet wrote has quotation marks that are only text.
    return list(_rows(text, delimiter, name, quoted=False))


def _rows(text: str, delimiter: str, name: str, *, quoted: bool) -> Iterator[Row]:
    reader = csv.reader(
        io.StringIO(text),
        delimiter=delimiter,
        quotechar='"' if quoted else None,
        skipinitialspace=True,
        strict=True,
    )
    line = 1
    try:
        for cells in reader:
            if any(_swallows_rows(cell, delimiter) for cell in cells):
                raise csv.Error("a lone quotation mark joins it to the rows below")
            if any(map(str.strip, cells)):
                yield Row(tuple(map(_trimmed, cells)), line)
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{name}, line {line}: the row cannot be read: {error}. "
            "Check its quotation marks, or save the table again from a spreadsheet."
        ) from None


def _swallows_rows(cell: str, delimiter: str) -> bool:
    """Return whether a cell is really several rows, as when quoted speech runs over two."""
    return "\n" in cell and (cell.startswith(delimiter) or (delimiter == "\t" and "\t" in cell))


def _trimmed(cell: str) -> str:
    """Return a cell without the spaces around it. Tabs stay: in CLDF they place empty glosses."""
    return cell if "\t" in cell and cell.strip() else cell.strip()


def _header(rows: Sequence[Row], headings: Headings) -> Row | None:
    """Return the first row that names the most columns.

    One name is enough only in the first row of full width, since a cell of data may be `word`.
    """
    best = max(rows, key=lambda row: len(_columns(row, headings)), default=None)
    if best is None or len(_columns(best, headings)) > 1:
        return best
    first = next((row for row in rows if sum(map(bool, row.cells)) > 1), rows[0])
    return first if _columns(first, headings) else None


def _columns(row: Row, headings: Headings) -> dict[str, int]:
    found = list(map(heading_key, row.cells))
    columns: dict[str, int] = {}
    for column, names in headings.items():
        for name in names:
            key, taken = heading_key(name), columns.values()
            if places := [at for at, own in enumerate(found) if own == key and at not in taken]:
                # Of `Gloss (Spanish)` and `Gloss (English)`, take the one named, or the English.
                ranks = [(cell != name, not _ENGLISH.search(cell)) for cell in row.cells]
                columns[column] = min(places, key=ranks.__getitem__)
                break
    return columns
