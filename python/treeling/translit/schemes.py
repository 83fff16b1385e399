"""This module finds a scheme by its name or file, and applies it to strings."""

from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import TypeAlias, overload

from treeling import _core
from treeling._util.files import StrPath
from treeling.corpus import read_small_file
from treeling.errors import InputError

__all__ = [
    "GENERAL",
    "LATEST_READING",
    "Scheme",
    "SchemeLike",
    "load_scheme",
    "romanize",
    "shipped_schemes",
]

Scheme: TypeAlias = _core.script.Scheme
SchemeLike: TypeAlias = Scheme | StrPath | None
"""A scheme, a shipped scheme's name, a table's path, or None for the general fallback."""

GENERAL = "general"
LATEST_READING = 2
"""The version of normalisation and romanisation. A stored model keeps the one it learned."""
_TABLES = Path(__file__).parent / "tables"


@cache
def shipped_schemes() -> tuple[str, ...]:
    """Return the names of the schemes that come with Treeling."""
    return tuple(sorted(path.stem for path in _TABLES.glob("*.tsv")))


def load_scheme(scheme: SchemeLike = None, reading: int = LATEST_READING) -> Scheme:
    """Return the scheme of this name or file, or the general one for None.

    To store a scheme, write its `table` to a file, and later load that file.
    """
    if isinstance(scheme, Scheme):
        return scheme
    if scheme is None or scheme in shipped_schemes():
        return _shipped(scheme or GENERAL, reading)
    if not Path(scheme).exists():
        raise InputError(
            f"there is no scheme or file '{scheme}'. Name a table of your own, or one of "
            f"{', '.join(shipped_schemes())}; {GENERAL} takes any script."
        )
    return _from_file(scheme, reading)


@overload
def romanize(text: str, scheme: SchemeLike = None) -> str: ...
@overload
def romanize(text: list[str] | tuple[str, ...], scheme: SchemeLike = None) -> list[str]: ...
def romanize(text: Sequence[str], scheme: SchemeLike = None) -> str | list[str]:
    """Return the text, or each of a list of texts, in Latin letters and with the same words."""
    if isinstance(text, str):
        return load_scheme(scheme).romanize([text])[0]
    return load_scheme(scheme).romanize(text if isinstance(text, list) else list(text))


@cache
def _shipped(name: str, reading: int) -> Scheme:
    return _from_file(_TABLES / f"{name}.tsv", reading)


def _from_file(path: StrPath, reading: int) -> Scheme:
    scheme = _compiled(read_small_file(path, "a scheme"), str(path), reading)
    if not scheme.n_letters and scheme.name != GENERAL:
        raise InputError(f"{path}: has no rules. Add some, or use the scheme {GENERAL}.")
    return scheme


# Keyed by the table's text, so that an edited file is never stale.
_compiled = lru_cache(maxsize=8)(Scheme)
