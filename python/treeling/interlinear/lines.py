"""This module aligns the lines of an interlinear example: words, morphemes, glosses and classes."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Mapping
from functools import cache
from itertools import accumulate, pairwise, product
from typing import NamedTuple, TypeAlias

from treeling.interlinear.matching import attach
from treeling.interlinear.tokens import is_punctuation
from treeling.interlinear.utterances import (
    BOUNDARIES,
    Morpheme,
    Word,
    count_boundaries,
    hyphen_groups,
)

ANALYSIS = ("morphemes", "gloss", "class")
_FAILED = re.compile(r"[-=]?\*\*\*[-=]?")  # what Toolbox writes for a morpheme that it lacks
_Width: TypeAlias = Callable[[str], int]
# Toolbox pads by bytes, and people and other programs pad by characters or by what they see.
_WIDTHS: tuple[_Width, ...] = (
    len,
    cache(lambda character: len(character.encode())),
    cache(
        lambda character: (
            0
            if unicodedata.category(character) in ("Mn", "Cf")
            else 1 + (unicodedata.east_asian_width(character) in "WF")
        )
    ),
)


class Line:
    """A line has cells, which are parted by tabs if it has any, and otherwise by spaces."""

    def __init__(self, text: str, marker: str = "") -> None:
        self.text, self.marker = text, marker
        self.has_tabs = "\t" in text.strip()
        found = [*re.finditer(r"\S([^\t]*\S)?" if self.has_tabs else r"\S+", text)]
        self.cells = [match[0] for match in found]
        self.spans = [match.span() for match in found]

    def columns(self, width: _Width, *, counts_marker: bool) -> list[tuple[int, int]]:
        """Return the columns at which each cell starts and ends."""
        indent = len(self.marker) if counts_marker else 0
        edges = [*accumulate(map(width, self.text), initial=indent)]
        return [(edges[start], edges[end]) for start, end in self.spans]


class Aligned(NamedTuple):
    """These are an example's words, and the roles of the lines that did not fit them."""

    words: list[Word]
    failed: list[str]


def align(lines: Mapping[str, Line], *, is_padded: bool = False) -> Aligned:
    """Return the words of the lines `words`, `morphemes`, `gloss` and `class`. Any may be absent.

    `is_padded` says that the file's cells stand in columns, which then count as evidence.
    """
    lines = {role: line for role, line in lines.items() if line.cells}
    given: list[str] = [role for role in ANALYSIS if role in lines]
    top, middle = lines.get("words"), lines.get("morphemes")
    if not (anchor := middle or top):
        return Aligned([], given)
    by_columns = _by_columns(top, middle, is_padded) if top and middle else None
    groups = _groups(anchor, top)
    if by_columns and (len(groups) != len(by_columns) or _has_gap(by_columns)):
        groups = by_columns  # otherwise the hyphens say enough, and columns may fit by chance
    by_cell, by_word, failed = {}, {}, list[str]()
    for role in ("gloss", "class"):
        by_cell[role], by_word[role] = [""] * len(anchor.cells), [""] * len(groups)
        if role not in lines:
            continue
        if values := _one_each(anchor, lines[role], is_padded):
            by_cell[role] = values
        elif values := _one_for_each_word(anchor, groups, lines[role]):
            by_word[role] = values
        else:
            failed.append(role)
    morphemes = [*map(Morpheme, anchor.cells, by_cell["gloss"], by_cell["class"])]
    words = [
        Word("", _without_joiners([morphemes[index] for index in group]), *own)
        for group, *own in zip(groups, by_word["gloss"], by_word["class"], strict=True)
    ]
    if not middle:
        return Aligned([*map(_unsegmented, words)], failed)
    if top and groups == by_columns:
        pairs = zip(words, top.cells, strict=True)
        return Aligned([word._replace(form=form) for word, form in pairs], failed)
    words, is_whole = attach(top.text if top else "", words)
    return Aligned(words, failed if is_whole else given)


def _has_gap(groups: list[list[int]]) -> bool:
    """Return whether a column is empty, other than those after the end of a short line."""
    return any(later and not earlier for earlier, later in pairwise(groups))


def _groups(anchor: Line, top: Line | None) -> list[list[int]]:
    """Return the cells of each word. A hyphen that the text has too joins nothing."""
    if top and hyphen_groups(top.cells) == hyphen_groups(anchor.cells):
        return [[index] for index in range(len(anchor.cells))]
    in_text = set(top.cells if top else ())
    return hyphen_groups(["" if cell in in_text else cell for cell in anchor.cells])


def _without_joiners(morphemes: list[Morpheme]) -> tuple[Morpheme, ...]:
    """Return a word's morphemes without the boundaries that stand as cells, as in `dog - s`."""
    kept: list[Morpheme] = []
    for morpheme in morphemes:
        if kept and morpheme.form in ("-", "="):
            kept[-1] = kept[-1]._replace(form=kept[-1].form + morpheme.form.strip("-"))
        else:
            kept.append(morpheme)
    return tuple(kept)


def _unsegmented(word: Word) -> Word:
    """Return a word that had no line of morphemes. It is segmented if its gloss is cut alike."""
    [(form, gloss, word_class)] = word.morphemes
    gloss, word_class = gloss or word.gloss, word_class or word.word_class
    if 0 < count_boundaries(form) == count_boundaries(gloss):
        return Word(form, (Morpheme(form, gloss, word_class),))
    return Word(form, (), gloss, word_class)


def _one_each(upper: Line, lower: Line, is_padded: bool) -> list[str] | None:
    """Return what stands under each cell of the upper line, or None if that is in doubt."""
    if groups := _by_columns(upper, lower, is_padded):
        values = [_joined([lower.cells[index] for index in group]) for group in groups]
    elif len(upper.cells) == 1:
        values = [_joined(lower.cells)]
    elif not (values := _in_order(upper.cells, lower.cells)):
        return None
    return ["" if _FAILED.fullmatch(value) else value for value in values]


def _one_for_each_word(anchor: Line, groups: list[list[int]], lower: Line) -> list[str]:
    forms = ["".join(anchor.cells[index] for index in group) for group in groups]
    values = [_joined([lower.cells[i] for i in group]) for group in hyphen_groups(lower.cells)]
    return _in_order(forms, values)


def _joined(cells: list[str]) -> str:
    return re.sub(r" ?([-=]) ?", r"\1", " ".join(cells)).replace("--", "-")


def _in_order(forms: list[str], values: list[str]) -> list[str]:
    """Return a value for each form, or none if they differ in number. Punctuation needs none."""
    marks = [*map(is_punctuation, forms)]
    if len(forms) == len(values):
        if _is_shifted(forms, values):
            return []
        marked = [value for value, is_mark in zip(values, marks, strict=True) if is_mark]
        # A label such as PUNCT may stand under a mark, but not while a mark stands under a word.
        if all(map(is_punctuation, marked)) or not any(map(is_punctuation, values)):
            return values
    for kept in (values, [value for value in values if not is_punctuation(value)]):
        if len(kept) == marks.count(False):
            rest = iter(kept)
            return ["" if is_mark else next(rest) for is_mark in marks]
    return []


def _is_shifted(forms: list[str], values: list[str]) -> bool:
    """Return whether the values have the forms' boundaries, but some of them one place off.

    This shows that one value is missing and another is extra, although the numbers agree.
    """
    upper, lower = _shapes(forms), _shapes(values)
    if [*upper.values()] != [*lower.values()]:
        return False
    return max((abs(a - b) for a, b in zip(upper, lower, strict=True)), default=0) == 1


def _shapes(cells: list[str]) -> dict[int, str]:
    """Return the cells that have boundaries, by their places, as `x-x` for `go-PST`."""
    shapes = (re.sub(f"[^{BOUNDARIES}]+", "x", cell) for cell in cells)
    return {place: shape for place, shape in enumerate(shapes) if "x" in shape and shape != "x"}


def _by_columns(upper: Line, lower: Line, is_padded: bool) -> list[list[int]] | None:
    """Return the lower cells under each upper cell, if the two lines stand in columns."""
    if upper.has_tabs or "\t" in lower.text:
        if upper.text.count("\t") != lower.text.count("\t"):
            return None
        starts = [line.columns("\t".__eq__, counts_marker=False) for line in (upper, lower)]
        return _under(*([(start, start + 1) for start, _ in line] for line in starts))
    if not is_padded:
        return None
    fitting = []
    for counts_marker, width in product((False, True), _WIDTHS):
        groups = _under(*(x.columns(width, counts_marker=counts_marker) for x in (upper, lower)))
        if groups and all(groups):
            return groups
        # A line that merely ends early fits any columns, so equal numbers count for more.
        if groups and (groups[-1] or len(upper.cells) != len(lower.cells)):
            fitting.append(groups)
    # The wrong way to count a line's width may fit too, but then it leaves gaps.
    return min(fitting, key=lambda groups: groups.count([]), default=None)


def _under(upper: list[tuple[int, int]], lower: list[tuple[int, int]]) -> list[list[int]] | None:
    starts = [start for start, _ in upper]
    groups: list[list[int]] = [[] for _ in upper]
    for index, (start, end) in enumerate(lower):
        owner = bisect_right(starts, start) - 1
        crosses_next = owner + 1 < len(starts) and end > starts[owner + 1]
        if owner < 0 or crosses_next or (not groups[owner] and start != starts[owner]):
            return None
        groups[owner].append(index)
    return groups
