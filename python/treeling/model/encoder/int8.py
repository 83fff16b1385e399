"""This module runs a frozen BERT's layers in 8-bit integers, on oneDNN's kernels.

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
    """Returns whether this processor and this build of torch can run the encoder in int8."""
    config = transformer.config
    return (
        transformer.device.type == "cpu"
        and torch.backends.cpu.get_cpu_capability().startswith("AVX")
        and hasattr(torch.ops.onednn, "qlinear_pointwise")
        and config.model_type in BERT_FAMILY
        and config.position_embedding_type == "absolute"
    )


class Int8Linear:
    """This is a quantised stack of linear layers that read the same input.

    Its first input serves as the calibration sample.
    """

    def __init__(self, *linears: nn.Linear) -> None:
        self._linears = linears
        self._weight: Tensor | None = None

    def __call__(self, states: Tensor) -> Tensor:
        """Returns [pieces, outputs] for states of the shape [pieces, inputs]."""
        if self._weight is None:
            self._quantize_weights(states)
        scaled = torch.addcmul(self._shift, states, self._gain)
        lowest = scaled.amin(1, keepdim=True)
        scales = (scaled.amax(1, keepdim=True) - lowest).clamp_(min=1e-6) / ACTIVATION_LEVELS
        # The cast truncates, so the extra half rounds.
        levels = scaled.sub_(lowest - scales / 2).div_(scales).to(torch.uint8)
        sums = torch.ops.onednn.qlinear_pointwise(
            levels,
            1.0,  # the input's scale and zero point, which are applied below for each piece
            0,
            self._weight,
            self._weight_scales,
            self._weight_zero_points,
            None,  # no bias
            1.0,  # the output's scale and zero point
            0,
            torch.float32,
            "none",  # no fused activation, so no arguments or algorithm for one
            [],
            "",
        )
        return torch.addcmul(self._bias, sums, scales, out=sums).addcmul_(lowest, self._weight_sums)

    def _quantize_weights(self, sample: Tensor) -> None:
        """Quantises the weights, after evening out the input channels as SmoothQuant does.

        Otherwise the few large channels would leave the rest no levels.
        """
        weight = torch.cat([linear.weight for linear in self._linears])
        centre = sample.mean(0)
        ranges = (sample - centre).abs().amax(0)
        spread = ranges.clamp(min=ranges.median().clamp(min=1e-6)) ** SMOOTHING
        spread /= weight.square().mean(0).sqrt().clamp(min=1e-6)
        self._gain, self._shift = 1 / spread, -centre / spread
        self._bias = torch.cat([linear.bias for linear in self._linears]) + (weight * centre).sum(1)
        weight *= spread
        self._weight_scales = weight.abs().amax(1).clamp(min=1e-12) / WEIGHT_LEVELS
        self._weight_zero_points = torch.zeros(len(weight), dtype=torch.int64)
        levels = weight.div_(self._weight_scales[:, None]).round_()
        self._weight_sums = levels.sum(1) * self._weight_scales
        self._weight = torch.ops.onednn.qlinear_prepack(levels.to(torch.int8), None)


class Int8Layer:
    """This is one transformer layer whose linear layers are quantised."""

    def __init__(self, layer: Any) -> None:
        attention = layer.attention.self
        self._n_heads: int = attention.num_attention_heads
        self._query_key_value = Int8Linear(attention.query, attention.key, attention.value)
        self._attention_output = Int8Linear(layer.attention.output.dense)
        self._intermediate = Int8Linear(layer.intermediate.dense)
        self._output = Int8Linear(layer.output.dense)
        self._activate: Callable[[Tensor], Tensor] = layer.intermediate.intermediate_act_fn
        self._norms: list[Callable[[Tensor], Tensor]] = [
            layer.attention.output.LayerNorm,
            layer.output.LayerNorm,
        ]

    def __call__(self, states: Tensor, shapes: list[tuple[int, int]]) -> Tensor:
        """Returns the layer's output, in the shape of `states`.

        `states` is [pieces, size]: runs of equally long rows, each of a shape (rows, length).
        """
        runs = self._query_key_value(states).split([rows * length for rows, length in shapes])
        attended = torch.cat([*map(self._attend, runs, shapes)])
        states = self._norms[0](self._attention_output(attended).add_(states))
        hidden = self._activate(self._intermediate(states))
        return self._norms[1](self._output(hidden).add_(states))

    def _attend(self, projected: Tensor, shape: tuple[int, int]) -> Tensor:
        query, key, value = projected.view(*shape, 3, self._n_heads, -1).permute(2, 0, 3, 1, 4)
        attended = functional.scaled_dot_product_attention(query, key, value)
        return attended.transpose(1, 2).reshape(len(projected), -1)


class Int8Transformer:
    """This is a quantised encoder, which reads rows of pieces with no padding."""

    def __init__(self, transformer: Any, n_pieces: int) -> None:
        self._embed = transformer.embeddings
        self._layers = [Int8Layer(layer) for layer in transformer.encoder.layer]
        # Random pieces need no text, and look much like an unknown language.
        generator = torch.Generator().manual_seed(0)
        length = min(CALIBRATION_LENGTH, transformer.config.max_position_embeddings // 2)
        self(torch.randint(n_pieces, (CALIBRATION_ROWS, length), generator=generator).tolist())

    @torch.no_grad()
    def __call__(self, rows: Sequence[list[int]]) -> list[Tensor]:
        """Returns the embeddings and each layer's states, as [pieces of all rows, size]."""
        runs = [torch.tensor([*run]) for _, run in groupby(rows, len)]
        shapes = [(run.size(0), run.size(1)) for run in runs]
        states = [torch.cat([self._embed(run).flatten(0, 1) for run in runs])]
        for layer in self._layers:
            states.append(layer(states[-1], shapes))
        return states
