"""Progress on standard error: bars on a terminal, and the `treeling` logger everywhere."""

import logging
from typing import TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    from tqdm import tqdm

log = logging.getLogger("treeling")


def progress_bar(label: str, unit: str, total: int | None, done: int = 0) -> "tqdm[NoReturn]":
    """A bar that appears after a second, so that short jobs stay silent."""
    from tqdm.auto import tqdm

    return tqdm(
        desc=label, unit=f" {unit}", total=total, initial=done, delay=1, leave=False, disable=None
    )
