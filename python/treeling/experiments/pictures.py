"""This module writes matplotlib figures."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from treeling._util.files import Paths, StrPath
from treeling.corpus.outputs import Destination
from treeling.errors import InputError
from treeling.translit import romanize

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PICTURE_FORMATS = ("svg", "png", "pdf")


def picture_format(output: StrPath) -> str:
    """Return the format that a file's name asks for."""
    suffix = Path(output).suffix.removeprefix(".").lower()
    if suffix not in PICTURE_FORMATS:
        raise InputError(f"{output}: not a picture. End it in .{', .'.join(PICTURE_FORMATS)}.")
    return suffix


def check_picture(output: StrPath, inputs: Paths, *, force: bool) -> None:
    """Refuse an output that `picture` would refuse, so that no work is wasted on it."""
    picture_format(output)
    Destination(output, inputs, force=force).check()


@contextmanager
def picture(output: StrPath, inches: tuple[float, float], *, force: bool) -> Iterator["Figure"]:
    """Yield an empty figure, and save it to `output` when the block ends."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    format, destination = picture_format(output), Destination(output, force=force)
    with rc_context({"text.parse_math": False}):  # labels are names of files, and words
        figure = Figure(figsize=inches, layout="constrained")
        yield figure
        with destination.open() as file:
            figure.savefig(file, format=format)


def drawable(labels: Iterable[str]) -> list[str]:
    """Return the labels, romanised where matplotlib's font lacks a letter (as in Ethiopic)."""
    from matplotlib.font_manager import FontProperties, findfont, get_font

    known = get_font(findfont(FontProperties())).get_charmap()
    texts = (label.encode(errors="backslashreplace").decode() for label in labels)
    return [text if all(ord(c) in known for c in text) else romanize(text) for text in texts]
