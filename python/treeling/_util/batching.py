"""This module cuts work into batches of bounded cost."""

from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from typing import TypeVar

Item = TypeVar("Item", bound=Sized)

# The length at which the part of the cost that grows with its square equals the linear part.
QUADRATIC_FROM = 256


def length_batches(
    lengths: Sequence[int], budget: int, order: Iterable[int] | None = None
) -> Iterator[list[int]]:
    """Group indices, shortest first or in `order`, so that a padded batch costs at most `budget`.

    An item that is over the budget by itself goes alone.
    """
    batch: list[int] = []
    longest = 0
    for index in sorted(range(len(lengths)), key=lengths.__getitem__) if order is None else order:
        longest = max(longest, lengths[index])
        if batch and (len(batch) + 1) * longest * (1 + longest / QUADRATIC_FROM) > budget:
            yield batch
            batch, longest = [], lengths[index]
        batch.append(index)
    if batch:
        yield batch


def chunked(
    items: Iterable[Item], size: int, length: Callable[[Item], int] = len
) -> Iterator[list[Item]]:
    """Yield lists of a stream's consecutive items, each closed when its lengths add up to
    `size`.
    """
    chunk: list[Item] = []
    filled = 0
    for item in items:
        chunk.append(item)
        filled += length(item)
        if filled >= size:
            yield chunk
            chunk, filled = [], 0
    if chunk:
        yield chunk
