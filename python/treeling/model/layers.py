"""These are the layers between a word's input and the heads."""

import math
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from treeling.recipes.settings import ContextSettings, EncoderSettings

__all__ = [
    "BiLSTM",
    "Dropout",
    "EncoderProjection",
    "LayerMix",
    "SpellingEmbedding",
    "VariationalDropout",
    "dropout",
    "pad_words",
    "permute_rows_by_sort_order",
    "select_positions",
]


def pad_words(words: Tensor, word_mask: Tensor, padding: int = 0) -> Tensor:
    """Return `words` [words, ...] as [sentence, position, ...], filled up with `padding`."""
    padded = words.new_full(word_mask.shape + words.shape[1:], padding)
    padded[word_mask] = words
    return padded


def select_positions(states: Tensor, positions: Tensor) -> Tensor:
    """Return the `states` [sentence, position, size] at `positions` [sentence, n]."""
    return states.gather(1, positions[..., None].expand(-1, -1, states.size(-1)))


def permute_rows_by_sort_order(rows: Tensor, entries: Sequence[Any]) -> None:
    """Rearrange random rows in place, so that the entry that sorts first gets the first one.

    The seed is published, so rows that were dealt in the order of the text would betray it.
    """
    order = sorted(range(len(entries)), key=entries.__getitem__)
    rows.data[order] = rows.data[: len(order)].clone()


def dropout(states: Tensor, rate: float, *shape: int) -> Tensor:
    """Return `states` after dropout, with a mask of `shape` if one is given.

    The mask is drawn as bytes, which on a CPU is far faster than as floats.
    """
    shape = shape or states.shape
    n_drawn = math.ceil(math.prod(shape) / 8)  # each has eight bytes
    drawn = torch.empty(n_drawn, dtype=torch.int64, device=states.device).random_(-(2**63), None)
    dropped = min(round(rate * 256), 255)
    is_kept = drawn.view(torch.uint8)[: math.prod(shape)].view(shape) >= dropped
    return states * is_kept.to(states.dtype).mul_(256 / (256 - dropped))


class Dropout(nn.Dropout):
    """This is ordinary dropout, with the faster mask of `dropout`."""

    def forward(self, states: Tensor) -> Tensor:
        """Return `states`, with dropout in training."""
        return dropout(states, self.p) if self.training and self.p else states


class VariationalDropout(nn.Dropout):
    """Variational dropout uses the same mask for all the words of a sentence."""

    def forward(self, states: Tensor, word_mask: Tensor) -> Tensor:  # type: ignore[override]
        """Return `states` [words, size], with dropout in training."""
        if not (self.training and self.p):
            return states
        masks = dropout(states.new_ones(len(word_mask), states.size(1)), self.p)
        return states * masks.repeat_interleave(word_mask.sum(1), 0)


class LayerMix(nn.Module):
    """A layer mix is a learned average of the encoder's layers, with layer dropout."""

    def __init__(self, n_layers: int, layer_dropout: float) -> None:
        super().__init__()
        self.weights = nn.Parameter(torch.zeros(n_layers))
        self.scale = nn.Parameter(torch.ones(()))
        self.layer_dropout = layer_dropout

    def forward(self, vectors: Tensor) -> Tensor:
        """Return the mix [words, size] of `vectors` [words, layers x size]."""
        weights: Tensor = self.weights
        if self.training:
            weights = weights.masked_fill(torch.rand_like(weights) < self.layer_dropout, -1e20)
        layers = vectors.unflatten(1, (len(weights), -1))
        return torch.einsum("wls,l->ws", layers, self.scale * weights.softmax(0))


class EncoderProjection(nn.Module):
    """This layer standardises the encoder's vectors, and may mix and project them."""

    mean: Tensor
    spread: Tensor

    def __init__(
        self, encoder_size: int, n_layers: int, tasks: Iterable[str], settings: EncoderSettings
    ) -> None:
        super().__init__()
        mixes = {task: LayerMix(n_layers, settings.layer_dropout) for task in tasks}
        self.mixes = nn.ModuleDict(mixes) if settings.mix else None
        mixed_size = encoder_size // n_layers if settings.mix else encoder_size
        self.size = settings.size or mixed_size
        self.register_buffer("mean", torch.zeros(encoder_size))
        self.register_buffer("spread", torch.ones(encoder_size))
        self.dropout = Dropout(settings.dropout)
        self.project = nn.Linear(mixed_size, settings.size) if settings.size else None
        self.word_dropout = settings.word_dropout

    def fit_standardizer(self, sample: Tensor) -> None:
        """Take the mean and the standard deviation from training words, [words, size].

        Without standardising, a few dimensions dwarf the rest.
        """
        spread, mean = torch.std_mean(sample.float(), 0, correction=0)
        self.mean.copy_(mean)
        self.spread.copy_(spread.clamp(min=0.01))

    def standardize(self, vectors: Tensor) -> Tensor:
        """Return the vectors standardised, with dropout in training."""
        states: Tensor = self.dropout((vectors - self.mean).div_(self.spread))
        return states

    def forward(self, states: Tensor, task: str) -> Tensor:
        """Return a task's input [words, size], from the result of `standardize`."""
        if self.mixes:
            states = self.mixes[task](states)
        if self.project:
            # Scaled so that wide input is not learned by heart before the spelling has a say.
            states = self.project(states) * (self.size / states.size(1)) ** 0.5
        if self.training and self.word_dropout:
            states = dropout(states, self.word_dropout, len(states), 1)
        return states


class SpellingEmbedding(nn.Module):
    """This layer embeds a word as the sum of the vectors of its spelling features."""

    def __init__(self, features: Sequence[str], size: int, rate: float, std: float = 0.02) -> None:
        super().__init__()
        self.embed = nn.Embedding(len(features) + 1, size)
        nn.init.normal_(self.embed.weight, std=std)
        permute_rows_by_sort_order(self.embed.weight.data[1:], features)
        self.dropout = Dropout(rate)
        self.count_vectors: Tensor | None = None
        # The linear map of the count vectors. Checkpoints store it under this name.
        self.read_hints: nn.Parameter | None = None

    def forward(self, features: Tensor) -> Tensor:
        """Return the embeddings [words, size] of feature IDs [words, features]."""
        weights = self.dropout((features > 0).float())
        sum_rows = partial(
            functional.embedding_bag, features, mode="sum", per_sample_weights=weights
        )
        summed = sum_rows(self.embed.weight)
        if self.count_vectors is not None and self.read_hints is not None:
            summed = summed + sum_rows(self.count_vectors) @ self.read_hints
        return summed

    def add_count_vectors(self, count_vectors: Tensor) -> None:
        """Let training also move each feature's vector by a linear map of its count vector."""
        weight = self.embed.weight
        self.count_vectors = functional.pad(count_vectors, (0, 0, 1, 0)).to(weight)
        self.read_hints = nn.Parameter(weight.new_zeros(count_vectors.size(1), weight.size(1)))

    def absorb_count_vectors(self) -> None:
        """Fold the mapped count vectors into the embeddings, which changes no output."""
        if self.count_vectors is not None and self.read_hints is not None:
            self.embed.weight.data += self.count_vectors @ self.read_hints.data
        self.count_vectors = self.read_hints = None


class BiLSTM(nn.Module):
    """This is a bidirectional LSTM whose states padding never reaches.

    It reverses each sentence within its own length, because packed sequences are slow on a CPU.
    """

    def __init__(self, input_size: int, settings: ContextSettings) -> None:
        super().__init__()
        sizes = [input_size] + [2 * settings.size] * settings.layers
        self.rightward = _lstm_layers(sizes[:-1], settings.size)
        self.leftward = _lstm_layers(sizes[:-1], settings.size)
        self.dropout = Dropout(settings.dropout)
        self.size = 2 * settings.size

    def forward(self, words: Tensor, word_mask: Tensor) -> Tensor:
        """Return the states [words, size] of `words` [words, input size]."""
        position = torch.arange(word_mask.size(1), device=words.device)
        mirrored = torch.where(word_mask, word_mask.sum(1, keepdim=True) - 1 - position, position)
        states = pad_words(words, word_mask)
        for rightward, leftward in zip(self.rightward, self.leftward, strict=True):
            states = self.dropout(states)
            from_right = select_positions(leftward(select_positions(states, mirrored))[0], mirrored)
            states = torch.cat([rightward(states)[0], from_right], -1)
        return states[word_mask]


def _lstm_layers(input_sizes: Iterable[int], size: int) -> nn.ModuleList:
    return nn.ModuleList(nn.LSTM(input_size, size, batch_first=True) for input_size in input_sizes)
