"""A frozen BERT's layers in 8-bit integers, on oneDNN's kernels.

Rounding turns a difference in the last bit into a visible one, so nothing here may depend on a
row's neighbours: each piece has its own scale, and attention never sees padding.
"""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

BERT_FAMILY = ("bert", "camembert", "roberta", "xlm-roberta")
# Without VNNI, pairs of products are added in 16 bits, which 255 x 63 x 2 just fits.
WEIGHT_LEVELS = 63
ACTIVATION_LEVELS = 255
CALIBRATION_ROWS, CALIBRATION_LENGTH = 8, 24
# How much of a channel's spread moves from the activations to the weights (Xiao et al., 2023).
SMOOTHING = 0.3


def is_supported(transformer: Any) -> bool:
    config = transformer.config
    return (
        transformer.device.type == "cpu"
        and torch.backends.cpu.get_cpu_capability().startswith("AVX")
        and hasattr(torch.ops.onednn, "qlinear_pointwise")
        and config.model_type in BERT_FAMILY
        and config.position_embedding_type == "absolute"
    )


class Int8Linear:
    """Linear layers that read the same input, side by side. The first input calibrates it."""

    def __init__(self, *linears: nn.Linear) -> None:
        self._linears = linears
        self._weight: Tensor | None = None

    def __call__(self, states: Tensor) -> Tensor:
        """[pieces, inputs] to [pieces, outputs]."""
        if self._weight is None:
            self._calibrate(states)
        scaled = torch.addcmul(self._shift, states, self._gain)
        lowest = scaled.amin(1, keepdim=True)
        steps = (scaled.amax(1, keepdim=True) - lowest).clamp_(min=1e-6) / ACTIVATION_LEVELS
        # The cast truncates, so the extra half rounds.
        levels = scaled.sub_(lowest - steps / 2).div_(steps).to(torch.uint8)
        sums = torch.ops.onednn.qlinear_pointwise(
            *(levels, 1.0, 0, self._weight, self._weight_steps, self._weight_zeros, None),
            *(1.0, 0, torch.float32, "none", [], ""),
        )
        return torch.addcmul(self._bias, sums, steps, out=sums).addcmul_(lowest, self._weight_sums)

    def _calibrate(self, sample: Tensor) -> None:
        """Evens out the channels, since the few large ones would leave the rest no levels."""
        weight = torch.cat([linear.weight for linear in self._linears])
        centre = sample.mean(0)
        reach = (sample - centre).abs().amax(0)
        spread = reach.clamp(min=reach.median().clamp(min=1e-6)) ** SMOOTHING
        spread /= weight.square().mean(0).sqrt().clamp(min=1e-6)
        self._gain, self._shift = 1 / spread, -centre / spread
        self._bias = torch.cat([linear.bias for linear in self._linears]) + (weight * centre).sum(1)
        weight *= spread
        self._weight_steps = weight.abs().amax(1).clamp(min=1e-12) / WEIGHT_LEVELS
        self._weight_zeros = torch.zeros(len(weight), dtype=torch.int64)
        levels = weight.div_(self._weight_steps[:, None]).round_()
        self._weight_sums = levels.sum(1) * self._weight_steps
        self._weight = torch.ops.onednn.qlinear_prepack(levels.to(torch.int8), None)


class Int8Layer:
    def __init__(self, layer: Any) -> None:
        attention = layer.attention.self
        self._n_heads: int = attention.num_attention_heads
        self._project = Int8Linear(attention.query, attention.key, attention.value)
        self._merge = Int8Linear(layer.attention.output.dense)
        self._widen = Int8Linear(layer.intermediate.dense)
        self._narrow = Int8Linear(layer.output.dense)
        self._activate: Callable[[Tensor], Tensor] = layer.intermediate.intermediate_act_fn
        self._norms: list[Callable[[Tensor], Tensor]] = [
            layer.attention.output.LayerNorm,
            layer.output.LayerNorm,
        ]

    def __call__(self, states: Tensor, shapes: list[tuple[int, int]]) -> Tensor:
        """`states` is [pieces, size]: runs of equally long rows, each of a shape (rows, length)."""
        runs = self._project(states).split([rows * length for rows, length in shapes])
        attended = torch.cat([*map(self._attend, runs, shapes)])
        states = self._norms[0](self._merge(attended).add_(states))
        return self._norms[1](self._narrow(self._activate(self._widen(states))).add_(states))

    def _attend(self, projected: Tensor, shape: tuple[int, int]) -> Tensor:
        query, key, value = projected.view(*shape, 3, self._n_heads, -1).permute(2, 0, 3, 1, 4)
        attended = functional.scaled_dot_product_attention(query, key, value)
        return attended.transpose(1, 2).reshape(len(projected), -1)


class Int8Transformer:
    def __init__(self, transformer: Any, n_pieces: int) -> None:
        self._embed = transformer.embeddings
        self._layers = [Int8Layer(layer) for layer in transformer.encoder.layer]
        # Random pieces need no text, and look much like an unknown language.
        generator = torch.Generator().manual_seed(0)
        length = min(CALIBRATION_LENGTH, transformer.config.max_position_embeddings // 2)
        self(torch.randint(n_pieces, (CALIBRATION_ROWS, length), generator=generator).tolist())

    @torch.no_grad()
    def __call__(self, rows: Sequence[list[int]]) -> list[Tensor]:
        """The embeddings and each layer's states, as [pieces of all rows, size]."""
        runs = [torch.tensor([*run]) for _, run in groupby(rows, len)]
        shapes = [(run.size(0), run.size(1)) for run in runs]
        states = [torch.cat([self._embed(run).flatten(0, 1) for run in runs])]
        for layer in self._layers:
            states.append(layer(states[-1], shapes))
        return states
