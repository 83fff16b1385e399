"""The layers between a word and the heads."""

import math
from collections.abc import Iterable
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional

from treeling.recipes.settings import ContextSettings, EncoderSettings, SpellingSettings


def pad_words(words: Tensor, word_mask: Tensor) -> Tensor:
    """[words, ...] to [sentence, position, ...], with zeros as padding."""
    padded = words.new_zeros(*word_mask.shape, *words.shape[1:])
    padded[word_mask] = words
    return padded


def select_positions(states: Tensor, positions: Tensor) -> Tensor:
    """From [sentence, position, size], take `positions` [sentence, n] of each sentence."""
    return states.gather(1, positions[..., None].expand(-1, -1, states.size(-1)))


def dropout(states: Tensor, rate: float, *shape: int) -> Tensor:
    """Dropout with a mask of `shape`. On a CPU, drawing a byte beats drawing a float by far."""
    shape = shape or states.shape
    n_drawn = -(-math.prod(shape) // 8)
    drawn = torch.empty(n_drawn, dtype=torch.int64, device=states.device).random_(-(2**63), None)
    dropped = min(round(rate * 256), 255)
    is_kept = drawn.view(torch.uint8)[: math.prod(shape)].view(shape) >= dropped
    return states * is_kept.to(states.dtype).mul_(256 / (256 - dropped))


class Dropout(nn.Dropout):
    def forward(self, states: Tensor) -> Tensor:
        return dropout(states, self.p) if self.training and self.p else states


class SentenceDropout(nn.Dropout):
    """The same mask for all the words of a sentence."""

    def forward(self, states: Tensor, word_mask: Tensor) -> Tensor:  # type: ignore[override]
        if not (self.training and self.p):
            return states
        masks = dropout(states.new_ones(len(word_mask), states.size(1)), self.p)
        return states * masks.repeat_interleave(word_mask.sum(1), 0)


class LayerMix(nn.Module):
    """A learned average of the encoder's layers, some of which training leaves out."""

    def __init__(self, n_layers: int, layer_dropout: float) -> None:
        super().__init__()
        self.weights = nn.Parameter(torch.zeros(n_layers))
        self.scale = nn.Parameter(torch.ones(()))
        self.layer_dropout = layer_dropout

    def forward(self, vectors: Tensor) -> Tensor:
        """[words, layers x size] to [words, size]."""
        weights: Tensor = self.weights
        if self.training:
            weights = weights.masked_fill(torch.rand_like(weights) < self.layer_dropout, -1e20)
        layers = vectors.unflatten(1, (len(weights), -1))
        return torch.einsum("wls,l->ws", layers, self.scale * weights.softmax(0))


class EncoderProjection(nn.Module):
    """Drops out the encoder's vectors; mixes, standardises and shrinks them if that is set."""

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
        """A few dimensions dwarf the rest. `sample` is training words: [words, size]."""
        spread, mean = torch.std_mean(sample.float(), 0, correction=0)
        self.mean.copy_(mean)
        self.spread.copy_(spread.clamp(min=0.01))

    def standardise(self, vectors: Tensor) -> Tensor:
        states: Tensor = self.dropout((vectors - self.mean).div_(self.spread))
        return states

    def forward(self, states: Tensor, task: str) -> Tensor:
        """From `standardise`'s result to [words, size]."""
        if self.mixes:
            states = self.mixes[task](states)
        if self.project:
            # Scaled so that wide input is not learned by heart before the spelling has a say.
            states = self.project(states) * (self.size / states.size(1)) ** 0.5
        if self.training and self.word_dropout:
            states = dropout(states, self.word_dropout, len(states), 1)
        return states


class SpellingEmbedding(nn.Module):
    """The sum of the vectors of a word's spelling features."""

    def __init__(self, n_features: int, settings: SpellingSettings) -> None:
        super().__init__()
        self.embed = nn.Embedding(n_features + 1, settings.size)
        nn.init.normal_(self.embed.weight, std=0.02)
        self.dropout = Dropout(settings.dropout)
        self.count_vectors: Tensor | None = None
        self.read_hints: nn.Parameter | None = None

    def forward(self, features: Tensor) -> Tensor:
        """[words, features] to [words, size]."""
        weights = self.dropout((features > 0).float())
        sum_rows = partial(
            functional.embedding_bag, features, mode="sum", per_sample_weights=weights
        )
        summed = sum_rows(self.embed.weight)
        if self.count_vectors is not None and self.read_hints is not None:
            summed = summed + sum_rows(self.count_vectors) @ self.read_hints
        return summed

    def add_count_vectors(self, count_vectors: Tensor) -> None:
        """Training then also moves each feature's vector by a linear map of its row of `count_vectors`."""
        weight = self.embed.weight
        self.count_vectors = functional.pad(count_vectors, (0, 0, 1, 0)).to(weight)
        self.read_hints = nn.Parameter(weight.new_zeros(count_vectors.size(1), weight.size(1)))

    def absorb_count_vectors(self) -> None:
        """The same function, with nothing extra to save or compute."""
        if self.count_vectors is not None and self.read_hints is not None:
            self.embed.weight.data += self.count_vectors @ self.read_hints.data
        self.count_vectors = self.read_hints = None


class BiLSTM(nn.Module):
    """A BiLSTM that padding never reaches.

    It reverses each sentence within its own length, because packed sequences are slow on a CPU.
    """

    def __init__(self, input_size: int, settings: ContextSettings) -> None:
        super().__init__()
        sizes = [input_size] + [2 * settings.size] * settings.layers
        self.rightward, self.leftward = (
            nn.ModuleList(nn.LSTM(size, settings.size, batch_first=True) for size in sizes[:-1])
            for _ in range(2)
        )
        self.dropout = Dropout(settings.dropout)
        self.size = 2 * settings.size

    def forward(self, words: Tensor, word_mask: Tensor) -> Tensor:
        """[words, input size] to [words, size]."""
        position = torch.arange(word_mask.size(1), device=words.device)
        mirrored = torch.where(word_mask, word_mask.sum(1, keepdim=True) - 1 - position, position)
        states = pad_words(words, word_mask)
        for rightward, leftward in zip(self.rightward, self.leftward, strict=True):
            states = self.dropout(states)
            from_right = select_positions(leftward(select_positions(states, mirrored))[0], mirrored)
            states = torch.cat([rightward(states)[0], from_right], -1)
        return states[word_mask]
