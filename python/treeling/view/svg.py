"""This module draws trees as SVG that needs no style sheet, font file or script."""

import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from html import escape
from itertools import accumulate
from typing import NamedTuple

from treeling.corpus import BLANK
from treeling.view.trees import Arc, Tree, Word, is_right_to_left

__all__ = [
    "CORNER",
    "DOUBT",
    "FORM_SIZE",
    "GOLD",
    "INK",
    "LABEL_SIZE",
    "LEVEL",
    "MARGIN",
    "PORT",
    "QUIET",
    "ROW",
    "SMALL_SIZE",
    "TAG",
    "WRONG",
    "Picture",
    "draw_svg",
    "stacked",
]

INK = "#1c2430"
QUIET = "#667085"
TAG = "#175cd3"
WRONG = "#c4320a"
GOLD = "#067647"
LEMMA = "#6941c6"
DOUBT = "#fdb022"
FORM_SIZE = 17
GLOSS_SIZE = 13
SMALL_SIZE = 12
LABEL_SIZE = 11
LEVEL = 22  # the height of one level of arcs
ROW = 19  # the height of a row of text
MARGIN = 12
CORNER = 7  # the radius of an arc's corners
# An arc leaves its head this far from the middle, where the head's own arc arrives.
PORT = 7


class Picture(NamedTuple):
    """A picture is SVG elements with their size. Its string is a whole SVG image."""

    width: float
    height: float
    body: str

    def __str__(self) -> str:
        width, height = f"{self.width:.0f}", f"{self.height:.0f}"
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" font-family="system-ui, sans-serif" role="img" '
            f'text-anchor="middle" direction="ltr"><rect width="100%" height="100%" fill="#fff"/>'
            f"{self.body}</svg>"
        )


class _Cell(NamedTuple):
    text: str
    size: int
    colour: str
    confidence: float | None = None


def draw_svg(tree: Tree) -> Picture:
    """Draw a tree with its arcs above the words, and gold arcs that differ below them."""
    words, rows = tree.words, _rows(tree.words)
    widths = _widths(words, rows)
    xs = _centres(widths, is_mirrored=tree.is_right_to_left)
    above = {at: word.arc for at, word in enumerate(words)}
    below = {at: word.gold_arc for at, word in enumerate(words) if word.gold_arc}
    levels, gold_levels = _levels(above, len(words)), _levels(below, len(words))
    top = MARGIN + LEVEL * max(levels.values(), default=0)
    bottom = top + ROW * len(rows) + 10
    if tree.multiwords:
        bottom += ROW
    parts = [f"<title>{escape(tree.text)}</title>"]
    for number, row in enumerate(rows, 1):
        y = top + ROW * number
        parts += (_draw_cell(cell, x, y) for cell, x in zip(row, xs, strict=True) if cell.text)
    for form, span in tree.multiwords:
        left, right = sorted((xs[span[0]], xs[span[-1]]))
        y = top + ROW * len(rows) + 5
        parts.append(_path(f"M{left - 12:.0f} {y}v3H{right + 12:.0f}v-3", QUIET))
        parts.append(_text((left + right) / 2, y + 16, form, SMALL_SIZE, QUIET))
    arcs = [
        _arc(xs, at, above[at], top, -LEVEL * level, WRONG if at in below else INK, words[at])
        for at, level in levels.items()
    ]
    arcs += (_arc(xs, at, below[at], bottom, LEVEL * n, GOLD) for at, n in gold_levels.items())
    parts += [line for line, _ in arcs] + [label for _, label in arcs]  # labels on top
    height = bottom
    if gold_levels:
        height += LEVEL * max(gold_levels.values()) + MARGIN
    quoted = [f"‘{translation}’" for translation in tree.translations]
    width = max([sum(widths), *(_measure(line, GLOSS_SIZE) for line in quoted)]) + 2 * MARGIN
    for line in quoted:
        parts.append(_text(width / 2, height + GLOSS_SIZE, line, GLOSS_SIZE, QUIET))
        height += ROW
    return Picture(width, height, "".join(parts))


def stacked(pictures: Iterable[Picture]) -> Picture:
    """Return one picture with these below one another."""
    width, height, parts = 1.0, 0.0, []
    for picture in pictures:
        parts.append(f'<g transform="translate(0 {height:.0f})">{picture.body}</g>')
        width, height = max(width, picture.width), height + picture.height + MARGIN
    return Picture(width, max(height, 1), "\n".join(parts))


def _rows(words: Sequence[Word]) -> list[list[_Cell]]:
    """Return the rows of text under the arcs, without those that no word fills."""
    n_features = max(len(word.features) for word in words)
    columns = [_cells(word, n_features) for word in words]
    return [[*row] for row in zip(*columns, strict=True) if any(cell.text for cell in row)]


def _cells(word: Word, n_features: int) -> list[_Cell]:
    features = [*word.features, *[""] * (n_features - len(word.features))]
    return [
        _Cell(word.form, FORM_SIZE, WRONG if word.is_unaligned else INK),
        _Cell(word.latin, SMALL_SIZE, QUIET),
        _Cell(word.gloss, GLOSS_SIZE, INK),
        _Cell(word.lemma, SMALL_SIZE, LEMMA, word.lemma_confidence),
        _Cell(word.tag, SMALL_SIZE, WRONG if word.gold_tag else TAG, word.tag_confidence),
        _Cell(word.gold_tag or "", SMALL_SIZE, GOLD),
        *(_Cell(feature, LABEL_SIZE, QUIET, word.features_confidence) for feature in features),
    ]


def _draw_cell(cell: _Cell, x: float, y: float) -> str:
    doubt = 0 if cell.confidence is None else 1 - cell.confidence
    return _box(x, y, cell.text, cell.size, DOUBT, doubt) + _text(x, y, *cell)


def _widths(words: Sequence[Word], rows: list[list[_Cell]]) -> list[float]:
    """Return the room for each word's rows, and for the label of an arc to the next word."""
    widths = [
        max(_measure(cell.text, cell.size) for cell in column) + 14
        for column in zip(*rows, strict=True)
    ]
    for at, word in enumerate(words):
        for arc in filter(None, (word.arc, word.gold_arc)):
            if arc.head and abs(arc.head - 1 - at) == 1:
                needed = _measure(arc.relation, LABEL_SIZE) + 2 * CORNER + PORT + 4
                lack = max(needed - (widths[at] + widths[arc.head - 1]) / 2, 0)
                widths[at] += lack
                widths[arc.head - 1] += lack
    return widths


def _centres(widths: list[float], *, is_mirrored: bool) -> list[float]:
    centres = [end - width / 2 for end, width in zip(accumulate(widths), widths, strict=True)]
    total = sum(widths)
    return [MARGIN + (total - x if is_mirrored else x) for x in centres]


@lru_cache(10_000)
def _measure(text: str, size: int) -> float:
    """Return a generous guess at a text's width, since the reader's fonts are unknown."""

    def ems(character: str) -> float:
        if unicodedata.category(character) in ("Mn", "Cf"):
            return 0
        if unicodedata.east_asian_width(character) in "WF":
            return 1.05
        if character >= "\u0900" or character in "mw":
            return 0.9
        return 0.72 if character.isupper() else 0.6

    return size * sum(map(ems, text))


def _levels(arcs: dict[int, Arc], n_words: int) -> dict[int, int]:
    """Return how high each dependent's arc runs: above every shorter one that it overlaps."""
    spans = {at: sorted((at, arc.head - 1)) for at, arc in arcs.items() if arc.head}
    heights, levels = [0] * n_words, {}  # heights are of the gaps after words
    for at in sorted(spans, key=lambda at: spans[at][1] - spans[at][0]):
        left, right = spans[at]
        levels[at] = max(heights[left:right], default=0) + 1
        heights[left:right] = [levels[at]] * (right - left)
    for at, arc in arcs.items():
        if arc.head == 0 or (arc.head is None and arc.relation != BLANK):
            levels[at] = max(heights[max(at - 1, 0) : at + 1]) + 1
    return levels


def _arc(
    xs: list[float], at: int, arc: Arc, y: float, rise: float, colour: str, word: Word | None = None
) -> tuple[str, str]:
    """Return an arc's line and its label. It ends in an arrow at the dependent, at height `y`."""
    end, peak, up = xs[at], y + rise, 1 if rise > 0 else -1
    start, line = end, f"M{end:.0f} {peak}V{y}"
    if arc.head and arc.head - 1 != at:
        way = 1 if end > xs[arc.head - 1] else -1
        start, turn = xs[arc.head - 1] + way * PORT, peak - up * CORNER
        line = (
            f"M{start:.0f} {y}V{turn}Q{start:.0f} {peak} {start + way * CORNER:.0f} {peak}"
            f"H{end - way * CORNER:.0f}Q{end:.0f} {peak} {end:.0f} {turn}V{y}"
        )
    confidence = word.arc_confidence if word else None
    doubt = 0 if confidence is None else 1 - confidence
    middle, baseline = (start + end) / 2, peak + 4
    label = _box(middle, baseline, arc.relation, LABEL_SIZE, "#fff", 1)
    label += _box(middle, baseline, arc.relation, LABEL_SIZE, DOUBT, doubt)
    label += _text(middle, baseline, arc.relation, LABEL_SIZE, colour, confidence)
    return _path(f"{line}m-3 {up * 6}l3 {-up * 6}l3 {up * 6}", colour, 1 - 0.7 * doubt), label


def _path(commands: str, colour: str, opacity: float = 1) -> str:
    return f'<path d="{commands}" fill="none" stroke="{colour}" stroke-opacity="{opacity:.2f}"/>'


def _box(x: float, baseline: float, text: str, size: int, colour: str, opacity: float) -> str:
    if not opacity:
        return ""
    width = _measure(text, size) + 4
    return (
        f'<rect x="{x - width / 2:.0f}" y="{baseline - size}" width="{width:.0f}" '
        f'height="{size + 4}" rx="3" fill="{colour}" fill-opacity="{opacity:.2f}"/>'
    )


def _text(
    x: float, y: float, text: str, size: int, colour: str, confidence: float | None = None
) -> str:
    direction = ' direction="rtl"' if is_right_to_left(text) else ""
    tip = "" if confidence is None else f"<title>{confidence:.0%} sure</title>"
    return (
        f'<text x="{x:.0f}" y="{y}" font-size="{size}" fill="{colour}"{direction}>'
        f"{escape(text)}{tip}</text>"
    )
