"""This module makes the log-partition differentiable. It is imported only for a tensor."""

from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.autograd.function import once_differentiable


def with_gradient(scores: Tensor, log_partition: NDArray[Any], marginals: NDArray[Any]) -> Tensor:
    """Return `log_partition` on the device of `scores`, with `marginals` as its gradient."""
    result: Tensor = _LogPartition.apply(scores, log_partition, marginals)
    return result


class _LogPartition(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, scores: Tensor, total: NDArray[Any], marginals: NDArray[Any]) -> Tensor:
        if ctx.needs_input_grad[0]:
            ctx.save_for_backward(torch.from_numpy(marginals).to(scores.device))
        return torch.from_numpy(total).to(scores.device)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        (marginals,) = ctx.saved_tensors
        return gradient[..., None, None] * marginals, None, None
