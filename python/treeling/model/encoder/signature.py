"""This module takes and compares signatures, which tell encoders apart by what they compute."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn

# Some stored signatures were taken on a GPU with TF32, whose rounding moves those of XLM-R and
# mBERT by up to 0.006 of their length. One step of fine-tuning moves them by 0.02 or more.
TOLERANCE = 1e-2


@contextmanager
def in_full_precision_on_cpu(module: nn.Module) -> Iterator[None]:
    """Move a module to the CPU for a while, and switch off every kind of faster rounding."""
    device, has_onednn = next(module.parameters()).device, torch.backends.mkldnn.enabled
    try:
        module.cpu()
        # oneDNN follows `set_float32_matmul_precision`.
        torch.backends.mkldnn.enabled = False  # type: ignore[assignment]
        with torch.autocast("cpu", enabled=False):
            yield
    finally:
        torch.backends.mkldnn.enabled = has_onednn
        module.to(device)


def matches_signature(found: Tensor, stored: Tensor) -> bool:
    """Return whether two results of `WordEncoder.signature` differ only by a GPU's rounding."""
    return found.shape == stored.shape and bool(
        torch.dist(found, stored) <= TOLERANCE * stored.norm()
    )
