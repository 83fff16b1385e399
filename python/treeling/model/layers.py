"""The layers between a word and the heads."""

import torch
from torch import Tensor, nn

from treeling.recipes.settings import ContextSettings, EncoderSettings, SpellingSettings


def pad_words(words: Tensor, is_word: Tensor) -> Tensor:
    """[words, ...] to [sentence, position, ...], with zeros as padding."""
    padded = words.new_zeros(*is_word.shape, *words.shape[1:])
    padded[is_word] = words
    return padded


def select_positions(states: Tensor, positions: Tensor) -> Tensor:
    """From [sentence, position, size], take `positions` [sentence, n] of each sentence."""
    return states.gather(1, positions[..., None].expand(-1, -1, states.size(-1)))


class VectorReader(nn.Module):
    """Drops out the encoder's vectors, and standardises and shrinks them if `size` is set."""

    mean: Tensor
    spread: Tensor

    def __init__(self, encoder_size: int, settings: EncoderSettings) -> None:
        super().__init__()
        self.size = settings.size or encoder_size
        self.register_buffer("mean", torch.zeros(encoder_size))
        self.register_buffer("spread", torch.ones(encoder_size))
        self.dropout = nn.Dropout(settings.dropout)
        self.project = nn.Linear(encoder_size, settings.size) if settings.size else None
        self.word_dropout = nn.Dropout1d(settings.word_dropout)

    def calibrate(self, sample: Tensor) -> None:
        """A few dimensions dwarf the rest. `sample` is training words: [words, size]."""
        spread, mean = torch.std_mean(sample.float(), 0, correction=0)
        self.mean.copy_(mean)
        self.spread.copy_(spread.clamp(min=0.01))

    def forward(self, vectors: Tensor) -> Tensor:
        states = self.dropout((vectors - self.mean) / self.spread)
        if self.project:
            # Scaled so that wide input is not learned by heart before the spelling has a say.
            states = self.project(states) * (self.size / vectors.size(1)) ** 0.5
        kept: Tensor = self.word_dropout(states)
        return kept


class SpellingReader(nn.Module):
    """The sum of the vectors of a word's spelling features."""

    def __init__(self, n_features: int, settings: SpellingSettings) -> None:
        super().__init__()
        self.embed = nn.Embedding(n_features + 1, settings.size)
        nn.init.normal_(self.embed.weight, std=0.02)
        self.dropout = nn.Dropout(settings.dropout)

    def forward(self, features: Tensor) -> Tensor:
        """[words, features] to [words, size]."""
        weights = self.dropout((features > 0).float())
        summed: Tensor = (weights[..., None] * self.embed(features)).sum(1)
        return summed


class Context(nn.Module):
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
        self.dropout = nn.Dropout(settings.dropout)
        self.size = 2 * settings.size

    def forward(self, words: Tensor, is_word: Tensor) -> Tensor:
        """[words, input size] to [words, size]."""
        position = torch.arange(is_word.size(1), device=words.device)
        mirrored = torch.where(is_word, is_word.sum(1, keepdim=True) - 1 - position, position)
        states = pad_words(words, is_word)
        for rightward, leftward in zip(self.rightward, self.leftward, strict=True):
            states = self.dropout(states)
            from_right = select_positions(leftward(select_positions(states, mirrored))[0], mirrored)
            states = torch.cat([rightward(states)[0], from_right], -1)
        return states[is_word]
