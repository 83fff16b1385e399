"""This module finds each token in the text that was sent, for UDPipe's `TokenRange`."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from html import unescape
from itertools import islice
from typing import TypeAlias

from treeling import _core
from treeling.corpus import BLANK, Sentence, visible_length, visible_text

__all__ = ["with_ranges"]

# A character, with the start and end of its spelling in the text. An escape is longer than 1.
_Character: TypeAlias = tuple[str, int, int]

_LINE = re.compile(r"[^\r\n]+")
_CELL = re.compile(r"[^\t]+")
_JSON_TOKEN = re.compile(r'(?P<string>"(?:[^"\\]|\\.)*+")(?P<colon>\s*:\s*)?|[][{}]')
_JSON_CHARACTER = re.compile(r"\\u[dD][89abAB]..\\u....|\\u....|\\.|.")
_XML_CHARACTER = re.compile(r"&(?:lt|gt|quot|apos|amp);|.")


def with_ranges(
    sentences: Sequence[Sentence], text: str, reader: _core.conllu.Reader
) -> list[Sentence]:
    """Return the sentences that `reader` found in `text`, with `TokenRange` in each token's MISC.

    A range counts the characters of the text as it was sent, markup included.
    """
    spans = _visible_spans(sentences, text, reader)
    ranged = []
    for sentence in sentences:
        cells = []
        for form, _, misc in sentence.tokens:
            items = [] if misc == BLANK else [misc]
            if token_spans := list(islice(spans, visible_length(form))):
                items.append(f"TokenRange={token_spans[0][0]}:{token_spans[-1][1]}")
            cells.append("|".join(items) or BLANK)
        ranged.append(sentence.with_token_misc(cells))
    return ranged


def _visible_spans(
    sentences: Sequence[Sentence], text: str, reader: _core.conllu.Reader
) -> Iterator[tuple[int, int]]:
    """Yield the start and end in `text` of each visible character of the sentences' tokens."""
    forms = (form for sentence in sentences for form, _, _ in sentence.tokens)
    token_text = "".join(map(visible_text, forms))
    n_found = 0
    is_vertical = reader.is_tag("<s>")
    for match in _LINE.finditer(text):
        line = match[0]
        if reader.is_tag(line):
            continue
        if reader.is_json_lines:
            characters = _json_text(line)
        elif is_vertical:
            characters = _vertical_word(line)
        else:
            characters = _prose(line, token_text, n_found)
        for character, start, end in characters:
            for _ in range(visible_length(character)):
                n_found += 1
                yield match.start() + start, match.start() + end


def _json_text(line: str) -> Iterable[_Character]:
    """Yield the characters of the field `text` of a JSON record."""
    depth, key, start, end = 0, None, 0, 0
    for token in _JSON_TOKEN.finditer(line):
        if token["string"] is None:
            depth += 1 if token[0] in "[{" else -1
        elif token["colon"]:
            key = json.loads(token["string"])
        elif depth == 1 and key == "text":
            start, end = token.start() + 1, token.end() - 1
    for match in _JSON_CHARACTER.finditer(line, start, end):
        is_escape = len(match[0]) > 1
        yield json.loads(f'"{match[0]}"') if is_escape else match[0], match.start(), match.end()


def _vertical_word(line: str) -> Iterable[_Character]:
    """Yield the characters of the first column of a vertical file's line."""
    for match in _XML_CHARACTER.finditer(line.partition("\t")[0]):
        yield unescape(match[0]), match.start(), match.end()


def _prose(line: str, token_text: str, n_found: int) -> Iterable[_Character]:
    """Yield the characters of a line, or only those of its sentence if the line is numbered."""

    def comes_next(part: str) -> bool:
        # The reader writes a box for U+FFFD.
        return token_text.startswith(visible_text(part).replace("\ufffd", "□"), n_found)

    start, end = 0, len(line)
    if "\t" in line and not comes_next(line):
        after_number = islice(_CELL.finditer(line), 1, None)
        if cells := [cell for cell in after_number if comes_next(cell[0])]:
            start, end = max(cells, key=lambda cell: len(cell[0])).span()
    for index in range(start, end):
        yield line[index], index, index + 1
