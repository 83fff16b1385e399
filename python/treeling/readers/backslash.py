r"""This module parses the backslash files of Toolbox, Shoebox and SIGMORPHON: `\lx word`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

_MARKER = re.compile(r"[ \t]*\\(\S+)[ \t]?")


@dataclass(frozen=True)
class Field:
    """A field is a marker, without its backslash, and the text up to the next marker."""

    marker: str
    lines: tuple[str, ...]
    """These are the rest of the marker's line and the lines below it, with their spacing."""
    line: int

    @property
    def value(self) -> str:
        """Return the text on one line, with single spaces."""
        return re.sub(r"[ \t]+", " ", " ".join(self.lines)).strip()

    @property
    def ends_block(self) -> bool:
        """Return whether a blank line follows the field."""
        return len(self.lines) > 1 and not self.lines[-1].strip()


def parse_fields(text: str) -> list[Field]:
    """Return a file's fields in order. Text before the first marker has the marker ""."""
    found: list[tuple[str, list[str], int]] = []
    for number, line in enumerate(text.split("\n"), 1):
        if marker := _MARKER.match(line):
            found.append((marker[1], [line[marker.end() :]], number))
        elif found:
            found[-1][1].append(line)
        elif line.strip():
            found.append(("", [line], number))
    return [Field(marker, tuple(lines), number) for marker, lines, number in found]


def split_records(fields: Iterable[Field], *markers: str) -> list[list[Field]]:
    """Return the fields in records, each from one of `markers`. Earlier fields come first."""
    records: list[list[Field]] = []
    for field in fields:
        if field.marker in markers or not records:
            records.append([])
        records[-1].append(field)
    return records
