"""This module finds treebanks in folders, and reads their language and part from their names."""

import re
from collections.abc import Sequence
from pathlib import Path

from treeling._util.files import Paths, StrPath, as_list, display_name, files_under
from treeling._util.progress import log
from treeling.corpus import CONLLU_NAME
from treeling.errors import InputError

_PART = re.compile(r"(?:^|[-_.])(train|dev|test)(?:-\w+)?\.conll", re.IGNORECASE)
_UD_NAME = re.compile(r"([a-z]{2,3})_\w+-ud-")


def treebank_files(paths: Paths, part: str | None = None) -> list[StrPath]:
    """Return the CoNLL-U files that files and folders stand for.

    With a `part`, which is "train", "dev" or "test", a folder stands only for the files of that.
    """
    files: list[StrPath] = []
    for path in as_list(paths):
        files += _files_of_part(path, part) if Path(path).is_dir() else [path]
    return files


def part_of(path: StrPath) -> str | None:
    """Return the part that a file's name gives it: "train", "dev", "test" or None."""
    match = _PART.search(Path(path).name)
    return match[1].lower() if match else None


def _files_of_part(folder: StrPath, part: str | None) -> list[Path]:
    """Return a folder's files of one part.

    Training takes all but the dev and test files, or the test files if there is nothing else.
    """
    inside = [
        file
        for file in files_under(folder)
        # A UD repository keeps its sources there, the test sentences among them.
        if CONLLU_NAME.search(file.name) and "not-to-release" not in file.relative_to(folder).parts
    ]
    if not inside:
        raise InputError(f"{folder}: has no .conllu file. Name the files themselves.")
    parts = set(map(part_of, inside))
    if part is None or parts == {None} or (part == "train" and parts == {"test"}):
        return inside
    wanted_parts = ("train", None) if part == "train" else (part,)
    wanted = [file for file in inside if part_of(file) in wanted_parts]
    if not wanted:
        raise InputError(f"{folder}: has no *-{part}.conllu file. Name the files themselves.")
    if part == "train" and len(wanted) < len(inside):
        log.info("%s: leaving out its %d dev and test files", folder, len(inside) - len(wanted))
    # A file named as training data leads, since the first treebank sets the language.
    return sorted(wanted, key=lambda file: part_of(file) is None)


def treebank_names(paths: Sequence[StrPath]) -> list[str]:
    """Return names such as `br_keb`, or the paths themselves if those would be ambiguous."""
    files = [Path(display_name(path)).name for path in paths]
    names = [CONLLU_NAME.sub("", file).removesuffix("-ud-test") for file in files]
    return names if len({*names, "dev"}) > len(names) else [*map(display_name, paths)]


def language_code(path: StrPath) -> str | None:
    """Return the language of a file that is named as in a UD release."""
    match = _UD_NAME.match(Path(path).name)
    return match[1] if match else None
