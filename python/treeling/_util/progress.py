"""This module shows progress on standard error, by bars and by the `treeling` logger."""

import logging
import os
import sys
from importlib import import_module
from typing import TYPE_CHECKING, NoReturn, TextIO

if TYPE_CHECKING:
    from tqdm import tqdm

log = logging.getLogger("treeling")


def is_main_process() -> bool:
    """Return whether this is the first of a launcher's processes, the only one that prints."""
    return os.environ.get("RANK", "0") == "0"


def progress_bar(label: str, unit: str, total: int | None, done: int = 0) -> "tqdm[NoReturn]":
    """Return a bar that appears after a second, so that short jobs stay silent."""
    # tqdm.auto draws in notebooks too, but is slow to import.
    make_bar: type[tqdm[NoReturn]] = import_module(
        "tqdm.auto" if "IPython" in sys.modules else "tqdm"
    ).tqdm

    return make_bar(
        desc=label,
        unit=f" {unit}",
        total=total,
        initial=done,
        delay=1,
        leave=False,
        disable=None if is_main_process() else True,
    )


def format_duration(seconds: float) -> str:
    """Return a duration in a fitting unit, such as `3 hours`."""
    for unit, size in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:.0f} {unit}"
    return f"{seconds:.0f} seconds"


class LogAboveBars(logging.Handler):
    """This handler writes to standard error without tearing a progress bar."""

    def emit(self, record: logging.LogRecord) -> None:
        """Write one record."""
        # There can be no bar before tqdm is imported, which takes a quick command a third longer.
        write = sys.modules["tqdm"].tqdm.write if "tqdm" in sys.modules else print
        try:
            write(self.format(record), file=sys.stderr)
        except OSError:  # a closed pipe or a full disk for the log is no reason to lose the work
            discard(sys.stderr)


def discard(stream: TextIO) -> None:
    """Send what is still written to a broken stream nowhere, so that Python can flush it."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
