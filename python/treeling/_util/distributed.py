"""This module shares one job among the processes that `torchrun` or `accelerate launch` started.

Every process runs the same code, and must reach these calls in the same order. With one process
they cost nothing.
"""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from typing import Any, TypeVar

import torch
from torch import Tensor, distributed

from treeling._util.devices import current_device
from treeling.errors import TreelingError

Item = TypeVar("Item")
Result = TypeVar("Result")

# The others wait while the first process saves, or learns a bigram model.
TIMEOUT_HOURS = 24
BUCKET_NUMEL = 1 << 23


def _is_launched() -> bool:
    return "WORLD_SIZE" in os.environ


@cache
def _state() -> Any:
    from datetime import timedelta

    from accelerate import PartialState

    return PartialState(cpu=device().type != "cuda", timeout=timedelta(hours=TIMEOUT_HOURS))


def device() -> torch.device:
    """Return this process's GPU, or else the CPU. `devices.using_device` chooses another."""
    return current_device()


def count() -> int:
    """Return the number of processes, which torch calls the world size."""
    return int(_state().num_processes) if _is_launched() else 1


def rank() -> int:
    """Return this process's index. The main process has 0."""
    return int(_state().process_index) if _is_launched() else 0


def shard(items: Sequence[Item]) -> Sequence[Item]:
    """Return this process's share of the items."""
    return items[rank() :: count()]


def run_on_main(work: Callable[[], Result]) -> Result:
    """Run the work in the main process, and give every process its result or its error."""
    return next(shared_map(lambda _: work(), [None]))


def shared_map(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Yield the result for each item, with the processes taking turns to compute them.

    Every process must give the same items, and gets every result.
    """
    if count() == 1:
        yield from map(work, items)
        return
    remaining = iter(items)
    while turn := list(islice(remaining, count())):
        outcome: object = None
        if rank() < len(turn):
            try:
                outcome = work(turn[rank()])
            except (TreelingError, OSError) as error:
                outcome = error
        outcomes: list[Any] = [None] * count()
        distributed.all_gather_object(outcomes, outcome)
        for result in outcomes[: len(turn)]:
            if isinstance(result, TreelingError | OSError):
                raise result
            yield result


def all_reduce_sum(numbers: Sequence[float]) -> list[float]:
    """Return each number's sum over the processes."""
    if count() == 1:
        return list(numbers)
    sums = torch.tensor(numbers, dtype=torch.float64, device=_state().device)
    distributed.all_reduce(sums)
    return sums.tolist()


def all_reduce_gradients(weights: Sequence[Tensor]) -> None:
    """Replace each weight's gradient by its sum over the processes.

    A process may have had no batch, and a weight may have a gradient in none of them.
    """
    if count() == 1:
        return
    users = all_reduce_sum([weight.grad is not None for weight in weights])
    bucket: list[Tensor] = []
    for weight, n_users in zip(weights, users, strict=True):
        if n_users:
            weight.grad = torch.zeros_like(weight) if weight.grad is None else weight.grad
            bucket.append(weight.grad)
        if bucket and (weight is weights[-1] or sum(map(torch.numel, bucket)) >= BUCKET_NUMEL):
            flat = torch.cat([gradient.flatten() for gradient in bucket])
            distributed.all_reduce(flat)
            totals = flat.split([gradient.numel() for gradient in bucket])
            for gradient, total in zip(bucket, totals, strict=True):
                gradient.copy_(total.view_as(gradient))
            bucket = []
