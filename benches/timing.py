"""What the benchmarks share."""

import os
import subprocess
import sys
import time
import warnings
from collections.abc import Callable

import numpy as np


def best_seconds(*jobs: Callable[[], object], rounds: int, clock=time.process_time) -> list[float]:
    """The least time of each job. They take turns, so that a busy spell hits all alike.

    Processor time leaves other programs out, but says nothing of a gain from threads.
    """
    best = [float("inf")] * len(jobs)
    for _ in range(rounds):
        for index, job in enumerate(jobs):
            start = clock()
            job()
            best[index] = min(best[index], clock() - start)
    return best


def run_command(*arguments):
    """Seconds, processor seconds and peak gigabytes of a `treeling` command."""
    start = time.perf_counter()
    command = [sys.executable, "-m", "treeling", *arguments]
    _, status, usage = os.wait4(
        subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL).pid, 0
    )
    if status:
        sys.exit(f"{command} failed")
    unit = 1 if sys.platform == "darwin" else 1024
    return (
        time.perf_counter() - start,
        usage.ru_utime + usage.ru_stime,
        usage.ru_maxrss * unit / 1e9,
    )


def torch_struct_job(scores: np.ndarray, result: str) -> Callable[[], object]:
    """torch-struct's single-root `argmax` or `marginals`, on one thread and in its own layout."""
    import torch
    import torch_struct

    torch.set_num_threads(1)
    warnings.filterwarnings("ignore", message=".*arg_constraints")
    potentials = torch.tensor(scores[:, 1:, 1:]).mT.contiguous()
    potentials.diagonal(dim1=1, dim2=2)[:] = torch.tensor(scores[:, 1:, 0])
    potentials.requires_grad_()  # it finds both results as gradients
    return lambda: getattr(torch_struct.DependencyCRF(potentials, multiroot=False), result)


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*cells: object) -> None:
    print_row(*cells)
    print("|" + "---|" * len(cells))
