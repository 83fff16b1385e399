"""This module romanises a file of text, and leaves its layout, tags and other JSON fields alone."""

import json
from collections.abc import Iterator
from typing import Any

from treeling import _core
from treeling.errors import InputError
from treeling.translit.fit import warn_of_misfit
from treeling.translit.schemes import Scheme

__all__ = ["romanize_text"]


def romanize_text(reader: _core.conllu.Reader, scheme: Scheme, name: str) -> Iterator[str]:
    """Yield the romanised file piece by piece. Messages call it `name`."""
    first_line = 1
    for index, chunk in enumerate(iter(reader.read_text, "")):
        lines = chunk.split("\n")
        places = [at for at, line in enumerate(lines) if line.strip() and not reader.is_tag(line)]
        if reader.is_json_lines:
            records = [_record(lines[at], f"{name}, line {first_line + at}") for at in places]
            texts = [record["text"] for record in records]
        else:
            texts = [lines[at] for at in places]
        if index == 0:
            warn_of_misfit(scheme, texts)
        romanized = scheme.romanize(texts)
        if reader.is_json_lines:
            romanized = [
                json.dumps(record | {"text": text}, ensure_ascii=False)
                for record, text in zip(records, romanized, strict=True)
            ]
        for at, line in zip(places, romanized, strict=True):
            lines[at] = line
        first_line += len(lines) - 1
        yield "\n".join(lines)


def _record(line: str, place: str) -> dict[str, Any]:
    try:
        _core.conllu.check_json_line(line)
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
    record: dict[str, Any] = json.loads(line.lstrip("\ufeff"))
    return record
