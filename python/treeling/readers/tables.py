"""This module parses CSV and TSV as spreadsheets save them, and finds their columns by name."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from treeling.errors import InputError

_DELIMITERS = "\t;,"
_EXCEL_HINT = re.compile(r'\A"?sep=(.)"?$', re.MULTILINE)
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


def heading_key(heading: str) -> str:
    """Return a heading without case, accents, spaces, punctuation, or a remark in brackets."""
    bare = re.sub(r"(?<=\w)\s*[(\[].*[)\]]\s*$", "", heading.casefold())
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", bare)))


def parse_table(text: str, name: str, headings: Mapping[str, Sequence[str]]) -> Table:
    """Return the table in a text. Title rows, empty rows and repeated headers are left out.

    `headings` gives each wanted column's possible headings, the best first.
    """
    keys = {column: list(map(heading_key, names)) for column, names in headings.items()}
    if hint := _EXCEL_HINT.match(text):
        text, delimiter = text[hint.end() :], hint[1]
    else:
        delimiter = max(_DELIMITERS, key=lambda candidate: _fit(text, candidate, keys))
    rows = _all_rows(text, delimiter, name)
    header = _header(rows[:_SAMPLE_ROWS], keys)
    if header is None:
        return Table(None, {}, rows)
    below = [row for row in rows if row.line > header.line and row.cells != header.cells]
    return Table(header, _columns(header, keys), below)


def _fit(text: str, delimiter: str, keys: Mapping[str, list[str]]) -> tuple[int, int]:
    """Return how many columns a delimiter finds by name, and how many rows it cuts alike."""
    lines = filter(str.strip, text[:100_000].split("\n"))
    cut = (next(csv.reader([line], delimiter=delimiter)) for line in islice(lines, _SAMPLE_ROWS))
    rows = [Row(tuple(cells), 0) for cells in cut if len(cells) > 1]
    header = _header(rows, keys)
    widths = Counter(len(row.cells) for row in rows)
    # Tabs are rare inside cells, so every row that has one speaks for them.
    alike = len(rows) if delimiter == "\t" else max(widths.values(), default=0)
    return len(_columns(header, keys)) if header else 0, alike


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
            if any("\n" in cell and cell.startswith(delimiter) for cell in cells):
                raise csv.Error("a lone quotation mark joins it to the rows below")
            if any(map(str.strip, cells)):
                yield Row(tuple(map(str.strip, cells)), line)
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{name}, line {line}: the row cannot be read: {error}. "
            "Check its quotation marks, or save the table again from a spreadsheet."
        ) from None


def _header(rows: Sequence[Row], keys: Mapping[str, list[str]]) -> Row | None:
    """Return the first row that names the most columns.

    One name is enough only in the first row of full width, since a cell of data may be `word`.
    """
    best = max(rows, key=lambda row: len(_columns(row, keys)), default=None)
    if best is None or len(_columns(best, keys)) > 1:
        return best
    first = next((row for row in rows if sum(map(bool, row.cells)) > 1), rows[0])
    return first if _columns(first, keys) else None


def _columns(row: Row, keys: Mapping[str, list[str]]) -> dict[str, int]:
    found = list(map(heading_key, row.cells))
    columns: dict[str, int] = {}
    for column, names in keys.items():
        places = (found.index(name) for name in names if name in found)
        place = next((place for place in places if place not in columns.values()), None)
        if place is not None:
            columns[column] = place
    return columns
