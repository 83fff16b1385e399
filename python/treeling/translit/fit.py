"""This module judges by a text's letters whether a scheme suits it."""

from collections.abc import Iterable
from typing import TypeAlias

from treeling import _core
from treeling._util.batching import chunked
from treeling._util.progress import log
from treeling.errors import InputError
from treeling.translit.schemes import GENERAL, Scheme, SchemeLike, load_scheme, shipped_schemes

__all__ = [
    "MIN_SHARE_IN_SCRIPT",
    "MIN_SHARE_IN_TABLE",
    "SAMPLE_CHARACTERS",
    "Letters",
    "Sample",
    "check_fit",
    "fitting_scheme",
    "warn_of_misfit",
]

Letters: TypeAlias = _core.script.Letters
Sample: TypeAlias = str | Iterable[str] | Letters

SAMPLE_CHARACTERS = 200_000
# Text in any script may be full of Latin names and addresses.
MIN_SHARE_IN_SCRIPT = 0.1
# A related language lacks more than this: Kazakh under the Buryat table, Arabic under the Uyghur.
MIN_SHARE_IN_TABLE = 0.99


def check_fit(scheme: SchemeLike, text: Sample) -> None:
    """Refuse a scheme that is made for another script than the text's."""
    scheme, letters = load_scheme(scheme), _letters(text)
    if scheme.scripts and not _fits_script(scheme, letters):
        better = fitting_scheme(letters)
        raise InputError(
            f"the scheme {scheme.name} is for {' and '.join(scheme.scripts)} script, but the text "
            f"is mostly {letters.scripts()[0][0]}. Use the scheme "
            f"{better.name if better else GENERAL}, or a table of your own."
        )


def warn_of_misfit(scheme: SchemeLike, text: Sample) -> None:
    """Warn where `check_fit` would refuse. It is for quick jobs, whose result is still usable."""
    try:
        check_fit(scheme, text)
    except InputError as misfit:
        log.warning("warning: %s", misfit)


def fitting_scheme(text: Sample) -> Scheme | None:
    """Return the shipped scheme with the smallest alphabet that covers the text's, if any."""
    letters = _letters(text)

    def covers(scheme: Scheme) -> bool:
        in_table, in_script, _, _ = letters.coverage(scheme)
        return _fits_script(scheme, letters) and in_table >= MIN_SHARE_IN_TABLE * in_script > 0

    candidates = filter(covers, map(load_scheme, shipped_schemes()))
    return min(candidates, key=lambda scheme: scheme.n_letters, default=None)


def _fits_script(scheme: Scheme, letters: Letters) -> bool:
    _, in_script, foreign, total = letters.coverage(scheme)
    return in_script >= max(foreign, MIN_SHARE_IN_SCRIPT * total)


def _letters(text: Sample) -> Letters:
    if isinstance(text, Letters):
        return text
    texts = [text[:SAMPLE_CHARACTERS]] if isinstance(text, str) else text
    return Letters(next(chunked(texts, SAMPLE_CHARACTERS), []))
