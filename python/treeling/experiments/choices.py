"""This module finds what a user chose of a paper's experiments."""

from collections.abc import Collection, Sequence
from pathlib import Path

from treeling.errors import InputError


def choose(what: str, given: Sequence[str], known: Collection[str]) -> list[str]:
    """Return the given names, each once, or all that are known if none is given."""
    if unknown := [name for name in given if name not in known]:
        raise InputError(f"the paper has no {what} {unknown[0]}. Choose among {', '.join(known)}.")
    return list(dict.fromkeys(given or known))


def find_raw(root: Path, language: str) -> Path:
    """Return the file or the folder in `root` that holds a language's raw text."""
    for ending in (".txt", ".txt.gz", ".txt.xz", ""):
        if (path := root / f"{language}{ending}").exists():
            return path
    raise InputError(f"{root}: has no {language}.txt and no folder {language}. Add its raw text.")
