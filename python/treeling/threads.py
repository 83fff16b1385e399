"""This module sets how many threads the Rust core uses.

Results never depend on the number, and torch keeps its own.
"""

from treeling._core import trees
from treeling.errors import InputError

__all__ = ["count", "set_count"]


def count() -> int:
    """Return the number last set, or else `TREELING_THREADS`, or else that of the usable cores."""
    return trees.thread_count()


def set_count(threads: int | None) -> None:
    """Use this many threads from now on, in the whole process. `None` restores the default."""
    if threads is not None and not 1 <= threads <= trees.MAX_THREADS:
        raise InputError(f"{threads} threads cannot be used. Give 1 to {trees.MAX_THREADS}.")
    trees.set_thread_count(threads)
