"""This module tells the language of raw text from the names of its files."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from treeling._util.files import Paths, StrPath, as_list
from treeling.corpus import Format
from treeling.errors import InputError
from treeling.rawtext.files import text_files

_CODE = re.compile(r"[a-z]{2,3}([_-][A-Z][A-Za-z]+)?")
_NUMBERED_PART = re.compile(r"(wiki|part|shard)?[-_]?\d+")


def files_by_language(
    raw: Paths | Mapping[str, Paths], format: Format = "auto"
) -> dict[str, list[StrPath]]:
    """Return each language's files, leaving out those of a folder that `format` cannot read."""
    if isinstance(raw, Mapping):
        named = [(language, path) for language, paths in raw.items() for path in as_list(paths)]
    else:
        named = [pair for path in as_list(raw) for pair in languages_in(path, format)]
    if not named:
        raise InputError("there is no raw text. Name at least one file.")
    languages: dict[str, list[StrPath]] = {}
    for language, path in named:
        # It becomes part of sent_id, which has no spaces or slashes.
        name = re.sub(r"[^\w-]", "_", language)
        languages.setdefault(name, []).extend(text_files(path, format))
    return languages


def languages_in(path: StrPath, format: Format = "auto") -> list[tuple[str, StrPath]]:
    """Return the languages in a file or folder, each with the path of its text.

    The language is the name up to its first dot. A folder whose entries are all named by language
    codes holds several, and a numbered part takes the code of its folder.
    """
    if path == "-":
        return [("text", path)]

    def stem(place: Path) -> str:
        return place.name.partition(".")[0]

    place = Path(os.path.abspath(path))  # noqa: PTH100 (a link's own name counts)
    if place.is_dir():
        files = text_files(place, format)
        inside = sorted({place / Path(file).relative_to(place).parts[0] for file in files})
        if inside and all(_CODE.fullmatch(stem(entry)) for entry in inside):
            return [(stem(entry), Path(path, entry.name)) for entry in inside]
    is_part = _NUMBERED_PART.fullmatch(stem(place)) and _CODE.fullmatch(place.parent.name)
    return [(place.parent.name if is_part else stem(place) or "text", path)]
