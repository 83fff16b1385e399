"""This module mixes the outputs of the two scripts' language modules."""

import torch
from adapters import DynamicAdapterFusionConfig
from adapters.methods.modeling import BertFusion
from torch import Tensor, nn

# The value matrix is linear, so it may as well be applied once, after mixing.
CONFIG = DynamicAdapterFusionConfig(value_before_softmax=False)
ATTENTION_DROPOUT = 0.1


class FusionPlus(nn.Module):
    """AdapterFusion+ weighs the modules by a linear gate, where AdapterFusion uses attention."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.gate = nn.Linear(2 * size, 2, bias=False)
        self.value = nn.Linear(size, size, bias=False)
        nn.init.normal_(self.gate.weight, std=0.02)
        self.value.weight.data.fill_(1e-6).fill_diagonal_(1)

    def forward(
        self,
        query: Tensor,
        key: Tensor,
        value: Tensor,
        residual: Tensor,
        output_attentions: bool = False,
    ) -> Tensor | tuple[Tensor, Tensor]:
        """Return the mixed states. It takes the arguments of `BertFusion`.

        key and value: [row, piece, 2, size]. The query is unused.
        """
        weights = self.gate(key.flatten(2)).softmax(-1)  # [row, piece, 2]
        fused: Tensor = residual + self.value((weights[..., None] * value).sum(2))
        return (fused, weights.detach().cpu()) if output_attentions else fused


def make_fusion(form: str, size: int) -> nn.Module:
    """Return an AdapterFusion+ layer for the form "plus", and else an AdapterFusion layer."""
    return FusionPlus(size) if form == "plus" else BertFusion(CONFIG, size, ATTENTION_DROPOUT)


def distance_from_identity(value: Tensor) -> Tensor:
    """Return the squared Frobenius distance of a matrix from the identity."""
    return (torch.eye(len(value), device=value.device) - value).square().sum()
