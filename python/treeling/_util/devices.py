"""This module chooses the device that networks run on."""

import os
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache

import torch

from treeling._util.progress import log
from treeling.errors import InputError, brief

CPU = torch.device("cpu")
_NAME = re.compile("auto|cpu|mps|cuda(:(0|[1-9][0-9]?))?")
_chosen: ContextVar[torch.device | None] = ContextVar("device", default=None)


def current_device() -> torch.device:
    """Return the device of `using_device`, or else a GPU that works, or else the CPU."""
    return _chosen.get() or _automatic()


@contextmanager
def using_device(name: str | torch.device | None) -> Iterator[None]:
    """Load and train on `auto`, `cpu`, `cuda`, `cuda:N` or `mps`. None changes nothing."""
    token = _chosen.set(_chosen.get() if name is None else _named(str(name)))
    try:
        yield
    finally:
        _chosen.reset(token)


def _named(name: str) -> torch.device | None:
    if not _NAME.fullmatch(name):
        raise InputError(f"there is no device {name!r}. Use auto, cpu, cuda, cuda:N or mps.")
    if name == "auto":
        return None
    if name == "cpu":
        return CPU
    if name != "cuda" and _is_one_of_several():
        raise InputError(
            f"several processes cannot share the device {name}. "
            "Use cpu, or use cuda and choose the GPUs with CUDA_VISIBLE_DEVICES."
        )
    return _checked(_own_gpu() if name == "cuda" else torch.device(name))


@cache
def _automatic() -> torch.device:
    if not torch.cuda.is_available():
        return CPU
    gpu = _own_gpu()
    if _is_one_of_several():  # one that fell back alone could not reach the others
        return _checked(gpu)
    if fault := _fault(gpu):
        log.warning("warning: using the CPU, since the GPU cannot be used: %s", fault)
        return CPU
    return gpu


def _is_one_of_several() -> bool:
    return os.environ.get("WORLD_SIZE", "1") != "1"


def _own_gpu() -> torch.device:
    if _is_one_of_several() and (n_gpus := torch.cuda.device_count()):
        return torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)) % n_gpus)
    return torch.device("cuda")


def _checked(device: torch.device) -> torch.device:
    if fault := _fault(device):
        raise InputError(f"the device {device} cannot be used: {fault}. Give --device cpu.")
    return device


def _fault(device: torch.device) -> str | None:
    """Return why a GPU does not work, if it does not."""
    if not torch.get_device_module(device).is_available():
        return "this build of torch finds no such GPU"
    if device.index and device.index >= (n_gpus := torch.cuda.device_count()):
        return f"the last GPU is cuda:{n_gpus - 1}"
    try:
        # A GPU is listed even if torch has no kernels for it, of which torch warns at length.
        with warnings.catch_warnings(action="ignore"), torch.random.fork_rng(devices=[]):
            _run_small_network(device)
    except RuntimeError as error:
        return brief(error)
    return None


def _run_small_network(device: torch.device) -> None:
    """Run a network that needs cuDNN and cuBLAS as well as torch's own kernels."""
    states, _ = torch.nn.LSTM(2, 2).to(device)(torch.ones(2, 2, device=device))
    (states @ states).sum().item()
