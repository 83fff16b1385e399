"""Writing a matplotlib figure."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from treeling.errors import InputError
from treeling.files import StrPath, check_output, open_output
from treeling.translit import romanize

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PICTURE_FORMATS = ("svg", "png", "pdf")


def picture_format(output: StrPath) -> str:
    suffix = Path(output).suffix.removeprefix(".").lower()
    if suffix not in PICTURE_FORMATS:
        raise InputError(f"{output}: not a picture. End it in .{', .'.join(PICTURE_FORMATS)}.")
    check_output(output)
    return suffix


@contextmanager
def picture(output: StrPath, inches: tuple[float, float]) -> Iterator["Figure"]:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    with rc_context({"text.parse_math": False}):  # labels are names of files, and words
        figure = Figure(figsize=inches, layout="constrained")
        yield figure
        with open_output(output) as file:
            figure.savefig(file, format=picture_format(output))


def drawable(labels: Iterable[str]) -> list[str]:
    """Romanised where matplotlib's font lacks a letter, as it does all of Ethiopic."""
    from matplotlib.font_manager import FontProperties, findfont, get_font

    known = get_font(findfont(FontProperties())).get_charmap()
    return [label if all(ord(c) in known for c in label) else romanize(label) for label in labels]
