"""This module runs a frozen BERT's layers in 8-bit integers, on oneDNN's kernels.

Rounding turns a difference in the last bit into a visible one, so nothing here may depend on a
row's neighbours: each piece has its own scale, and attention never sees padding.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from itertools import groupby
from typing import Any, NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from treeling._util.progress import log

BERT_FAMILY = ("bert", "camembert", "roberta", "xlm-roberta")
ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {  # in place
    "gelu": torch.ops.aten.gelu_,
    "gelu_new": partial(torch.ops.aten.gelu_, approximate="tanh"),
    "relu": torch.relu_,
}
# Without VNNI, pairs of products are added in 16 bits, which 255 x 63 x 2 just fits.
WEIGHT_LEVELS = 63
ACTIVATION_LEVELS = 255
CALIBRATION_ROWS, CALIBRATION_LENGTH = 8, 24
# How much of a channel's spread moves from the activations to the weights (Xiao et al., 2023).
SMOOTHING = 0.3
# A layer's products, each with the linear layers of `transformers` that read the same input.
PRODUCTS = {
    "query_key_value": ("attention.self.query", "attention.self.key", "attention.self.value"),
    "attention_output": ("attention.output.dense",),
    "intermediate": ("intermediate.dense",),
    "output": ("output.dense",),
}

Linear = Callable[[Tensor], Tensor]
Shapes = list[tuple[int, int]]  # of runs of equally long rows: (rows, length)


@cache
def has_kernel() -> bool:
    """Return whether this processor and this build of torch multiply 8-bit integers correctly."""
    if torch.backends.cpu.get_cpu_capability().startswith("AVX"):
        try:
            weight = _packed(torch.full((16, 64), WEIGHT_LEVELS, dtype=torch.int8))
            levels = torch.full((2, 64), ACTIVATION_LEVELS, dtype=torch.uint8)
            sums = _multiply(levels, weight, torch.ones(16), torch.zeros(16, dtype=torch.int64))
            if bool((sums == 64 * WEIGHT_LEVELS * ACTIVATION_LEVELS).all()):
                return True
        except (AttributeError, RuntimeError):  # the operators are private, and may change
            pass
    log.info("The encoder runs in floating point, which is slower: torch has no 8-bit kernel here")
    return False


def can_quantize(config: Any) -> bool:
    """Return whether an encoder with this `transformers` configuration has an int8 form."""
    return bool(
        config.model_type in BERT_FAMILY
        and config.position_embedding_type == "absolute"
        and config.hidden_act in ACTIVATIONS
    )


def _packed(weight: Tensor) -> Tensor:
    packed: Tensor = torch.ops.onednn.qlinear_prepack(weight, None)
    return packed


def _multiply(levels: Tensor, weight: Tensor, scales: Tensor, zero_points: Tensor) -> Tensor:
    sums: Tensor = torch.ops.onednn.qlinear_pointwise(
        levels,
        1.0,  # the input's scale and zero point, which the caller applies for each piece
        0,
        weight,
        scales,
        zero_points,
        None,  # no bias
        1.0,  # the output's scale and zero point
        0,
        torch.float32,
        "none",  # no fused activation, so no arguments or algorithm for one
        [],
        "",
    )
    return sums


class QuantizedWeights(NamedTuple):
    """These are the weights of a linear layer in 8-bit integers."""

    levels: Tensor  # [outputs, inputs]
    scales: Tensor  # [outputs]
    sums: Tensor  # [outputs]: of each row's levels, times its scale
    bias: Tensor  # [outputs]
    gain: Tensor  # [inputs]: with `shift`, it evens out the input's channels
    shift: Tensor  # [inputs]

    @classmethod
    def of(cls, linears: Sequence[nn.Linear], sample: Tensor) -> Self:
        """Quantise stacked layers, after evening out the sample's channels as SmoothQuant does.

        Otherwise the few large channels would leave the rest no levels.
        """
        weight = torch.cat([linear.weight for linear in linears])
        centre = sample.mean(0)
        ranges = (sample - centre).abs().amax(0)
        spread = ranges.clamp(min=ranges.median().clamp(min=1e-6)) ** SMOOTHING
        spread /= weight.square().mean(0).sqrt().clamp(min=1e-6)
        bias = torch.cat([linear.bias for linear in linears]) + (weight * centre).sum(1)
        weight *= spread
        scales = weight.abs().amax(1).clamp(min=1e-12) / WEIGHT_LEVELS
        levels = weight.div_(scales[:, None]).round_()
        sums = levels.sum(1) * scales
        return cls(levels.to(torch.int8), scales, sums, bias, 1 / spread, -centre / spread)


class Int8Linear:
    """This is a quantised linear layer."""

    def __init__(self, weights: QuantizedWeights) -> None:
        self._weights = weights._replace(levels=_packed(weights.levels))
        self._zero_points = torch.zeros(len(weights.scales), dtype=torch.int64)

    def __call__(self, states: Tensor) -> Tensor:
        """Return [pieces, outputs] for states of the shape [pieces, inputs]."""
        weights = self._weights
        scaled = torch.addcmul(weights.shift, states, weights.gain)
        lowest = scaled.amin(1, keepdim=True)
        scales = (scaled.amax(1, keepdim=True) - lowest).clamp_(min=1e-6) / ACTIVATION_LEVELS
        # The cast truncates, so the extra half rounds. NumPy's is five times as fast as torch's.
        scaled.sub_(lowest - scales / 2).div_(scales)
        levels = torch.from_numpy(scaled.numpy().astype("uint8"))
        sums = _multiply(levels, weights.levels, weights.scales, self._zero_points)
        return torch.addcmul(weights.bias, sums, scales, out=sums).addcmul_(lowest, weights.sums)


class Architecture(NamedTuple):
    """An architecture is what a BERT's weights do not say about it."""

    n_layers: int
    n_heads: int
    activation: str
    norm_epsilon: float
    first_position: int  # RoBERTa's family spends the first positions on padding

    @classmethod
    def of(cls, transformer: Any) -> Self:
        """Return the architecture of a `transformers` model."""
        config = transformer.config
        return cls(
            config.num_hidden_layers,
            config.num_attention_heads,
            config.hidden_act,
            config.layer_norm_eps,
            getattr(transformer.embeddings, "padding_idx", -1) + 1,
        )


def _layer_norm(weights: Mapping[str, Tensor], module: str, architecture: Architecture) -> Linear:
    weight, bias = (weights[f"{module}.LayerNorm.{part}"] for part in ("weight", "bias"))
    epsilon = architecture.norm_epsilon
    return lambda states: functional.layer_norm(states, weight.shape, weight, bias, epsilon)


class Int8Layer:
    """This is one transformer layer. `linear` returns each of its `PRODUCTS` by name."""

    def __init__(
        self,
        index: int,
        linear: Callable[[int, str], Linear],
        weights: Mapping[str, Tensor],
        architecture: Architecture,
    ) -> None:
        self._n_heads, self._activate = architecture.n_heads, ACTIVATIONS[architecture.activation]
        self._products = {name: linear(index, name) for name in PRODUCTS}
        self._norms = [
            _layer_norm(weights, f"encoder.layer.{index}.{module}", architecture)
            for module in ("attention.output", "output")
        ]

    def __call__(self, states: Tensor, shapes: Shapes) -> Tensor:
        """Return the layer's output for `states` [pieces, size], in the same shape."""
        products = self._products
        runs = products["query_key_value"](states).split([rows * length for rows, length in shapes])
        attended = torch.cat([*map(self._attend, runs, shapes)])
        states = self._norms[0](products["attention_output"](attended).add_(states))
        hidden = self._activate(products["intermediate"](states))
        return self._norms[1](products["output"](hidden).add_(states))

    def _attend(self, projected: Tensor, shape: tuple[int, int]) -> Tensor:
        query, key, value = projected.view(*shape, 3, self._n_heads, -1).permute(2, 0, 3, 1, 4)
        attended = functional.scaled_dot_product_attention(query, key, value)
        return attended.transpose(1, 2).reshape(len(projected), -1)


@torch.no_grad()
def quantize(transformer: Any, n_pieces: int) -> dict[str, Tensor]:
    """Return the weights of an `Int8Transformer`, calibrated on one pass through its layers."""
    kept = ("LayerNorm", "position_embeddings", "token_type_embeddings")
    named = transformer.named_parameters()
    weights = {name: w.detach() for name, w in named if any(part in name for part in kept)}

    def calibrate(index: int, product: str, sample: Tensor) -> Tensor:
        linears = map(transformer.encoder.layer[index].get_submodule, PRODUCTS[product])
        quantized = QuantizedWeights.of([*linears], sample)
        weights.update({f"{index}.{product}.{key}": w for key, w in quantized._asdict().items()})
        return Int8Linear(quantized)(sample)

    # Random pieces need no text, and look much like an unknown language.
    generator = torch.Generator().manual_seed(0)
    length = min(CALIBRATION_LENGTH, transformer.config.max_position_embeddings // 2)
    pieces = torch.randint(n_pieces, (CALIBRATION_ROWS, length), generator=generator)
    states = transformer.embeddings(pieces).flatten(0, 1)
    architecture = Architecture.of(transformer)
    for index in range(architecture.n_layers):
        layer = Int8Layer(index, lambda *name: partial(calibrate, *name), weights, architecture)
        states = layer(states, [(CALIBRATION_ROWS, length)])
    return weights


class Int8Transformer:
    """This is a quantised encoder, which reads rows of pieces with no padding."""

    def __init__(
        self, embeddings: Tensor, weights: Mapping[str, Tensor], architecture: Architecture
    ) -> None:
        def linear(index: int, product: str) -> Linear:
            parts = (weights[f"{index}.{product}.{key}"] for key in QuantizedWeights._fields)
            return Int8Linear(QuantizedWeights(*parts))

        # glibc keeps freed memory up to twice the largest block under 32 MiB that it has taken
        # back. Without one, the layers' buffers are often paged in anew.
        torch.empty(31 * 2**20, dtype=torch.uint8)
        self._embeddings = embeddings
        self._token_type = weights["embeddings.token_type_embeddings.weight"][0]
        positions = weights["embeddings.position_embeddings.weight"]
        self._positions = positions[architecture.first_position :]
        self._norm = _layer_norm(weights, "embeddings", architecture)
        indices = range(architecture.n_layers)
        self._layers = [Int8Layer(index, linear, weights, architecture) for index in indices]

    @torch.no_grad()
    def __call__(self, rows: Sequence[list[int]]) -> list[Tensor]:
        """Return the embeddings and each layer's states, as [pieces of all rows, size]."""
        runs = [torch.tensor([*run]) for _, run in groupby(rows, len)]
        shapes = [(run.size(0), run.size(1)) for run in runs]
        states = [self._norm(torch.cat([self._embed(run).flatten(0, 1) for run in runs]))]
        for layer in self._layers:
            states.append(layer(states[-1], shapes))
        return states

    def _embed(self, pieces: Tensor) -> Tensor:
        embedded = self._embeddings[pieces].float() + self._token_type
        return embedded.add_(self._positions[: pieces.size(1)])
