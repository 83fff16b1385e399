"""This module stacks and fuses UniPELT modules, as in ScriptMix's equations 11 to 19.

`adapters` holds their weights, but chains stacked LoRAs where they should add, fuses neither LoRAs
nor prefixes, and lets padding into the gates. So the attention block is ours.
"""

from collections.abc import Sequence
from typing import Any

import torch
from adapters import ForwardContext
from torch import Tensor, nn
from torch.nn import functional

from treeling.errors import ModelError
from treeling.model.encoder.fusion import FusionPlus, make_fusion

FAMILIES = ("bert", "roberta", "xlm-roberta", "electra")


def install(transformer: Any, language: Sequence[str], task: Sequence[str], fusion: str) -> None:
    """Replace each self-attention block by one that runs the named UniPELT modules.

    Two language modules are fused. Names of modules of another kind are passed over.
    """
    if transformer.config.model_type not in FAMILIES:
        raise ModelError(
            f"UniPELT needs an encoder of the type {', '.join(FAMILIES)}. "
            "Use one of those, or set modules.kind=bottleneck."
        )
    for _, layer in transformer.iter_layers():
        stock = layer.attention.self
        language_loras = [name for name in language if name in stock.query.loras]
        task_loras = [name for name in task if name in stock.query.loras]
        layer.attention.self = UniPELTAttention(stock, language_loras, task_loras, fusion)
        modules = [*stock.query.loras.values(), *stock.value.loras.values()]
        modules += [module for module in layer.output.adapters.values() if module.use_gating]
        gates = [module.gate for module in modules]
        gates += stock.prefix_tuning.prefix_gates.values()
        for gate in gates:
            gate.register_forward_hook(_leave_padding_out)


def _attention_mask(states: Tensor, n_prefixed: int = 0) -> Tensor:
    """Return the running pass's attention mask [row, position] for states of that shape."""
    lengths: Tensor = ForwardContext.get_context().seqlens.reshape(-1, 1) + n_prefixed
    return torch.arange(states.size(1), device=states.device) < lengths


def _mean_over_pieces(states: Tensor, n_prefixed: int = 0) -> Tensor:
    """Return the mean [row, 1, size] of states [row, position, size], without padding."""
    weights = _attention_mask(states, n_prefixed)[..., None]
    return (states * weights).sum(1, keepdim=True) / weights.sum(1, keepdim=True)


def _leave_padding_out(gate: nn.Module, inputs: object, logits: Tensor) -> Tensor:
    """Return the one logit whose sigmoid is the gate's mean over the real pieces.

    `adapters` goes on with mean(sigmoid(logits)), which would count padding.
    """
    return _mean_over_pieces(logits.sigmoid()).logit(eps=1e-7)


class UniPELTAttention(nn.Module):
    """This is self-attention with gated LoRAs on queries and values, and gated prefixes."""

    def __init__(self, stock: Any, language: list[str], task: list[str], fusion: str) -> None:
        super().__init__()
        # Under the stock block's names, so that weights load from and save to AdapterHub's format.
        self.query, self.key, self.value = stock.query, stock.key, stock.value
        self.prefix_tuning = stock.prefix_tuning
        self.n_heads, self.dropout = stock.num_attention_heads, stock.dropout.p
        self.fused = language if len(language) > 1 else []
        self.stacked = task if self.fused else language + task
        parts = ("query", "value", "prefix") if self.fused else ()
        size = stock.all_head_size
        self.fusions = nn.ModuleDict({part: make_fusion(fusion, size) for part in parts})

    def forward(self, states: Tensor, *args: object, **kwargs: object) -> tuple[Tensor, None]:
        """Return the attended states [row, piece, size], and no attention weights."""
        queries = self._project("query", states)
        keys = self._add_prefixes(0, _without_lora(self.key, states), states)
        values = self._add_prefixes(1, self._project("value", states), states)
        attended = functional.scaled_dot_product_attention(
            self._by_head(queries),
            self._by_head(keys),
            self._by_head(values),
            attn_mask=_attention_mask(keys, keys.size(1) - states.size(1))[:, None, None],
            dropout_p=self.dropout if self.training else 0,
        )
        return attended.transpose(1, 2).flatten(2), None

    def _by_head(self, projected: Tensor) -> Tensor:
        return torch.unflatten(projected, 2, (self.n_heads, -1)).transpose(1, 2)

    def _project(self, part: str, states: Tensor) -> Tensor:
        linear = getattr(self, part)
        projected = _without_lora(linear, states)
        if self.fused:
            candidates = torch.stack(
                [projected + linear.loras[name](None, states)[0] for name in self.fused], 2
            )
            projected = self.fusions[part](projected, candidates, candidates, 0)
        for name in self.stacked:
            projected = projected + linear.loras[name](None, states)[0]
        return projected

    def _add_prefixes(self, which: int, projected: Tensor, states: Tensor) -> Tensor:
        """Return [row, prefixes + piece, size]. `which` is 0 for keys and 1 for values."""
        layer = self.prefix_tuning

        def prefixed(name: str, rest: Tensor) -> Tensor:
            by_layer = ForwardContext.get_context().prefix_states[name][layer.location_key]
            prefix = by_layer[layer.prefixes[name]][which].transpose(1, 2).flatten(2)
            return torch.cat([prefix * layer.prefix_gates[name](states).sigmoid(), rest], 1)

        if self.fused:
            fusion = self.fusions["prefix"]
            candidates = keys = torch.stack([prefixed(name, projected) for name in self.fused], 2)
            if not isinstance(fusion, FusionPlus):
                # Prefix positions have no query, so attention weighs whole sequences.
                n_prefixed = candidates.size(1) - states.size(1)
                keys = _mean_over_pieces(candidates.flatten(2), n_prefixed).unflatten(2, (2, -1))
            projected = fusion(_mean_over_pieces(projected), keys, candidates, 0)
        for name in self.stacked:
            projected = prefixed(name, projected)
        return projected


def _without_lora(linear: nn.Linear, states: Tensor) -> Tensor:
    return functional.linear(states, linear.weight, linear.bias)
