"""Biaffine scorers of arcs and relations (Dozat and Manning, 2017)."""

import torch
from torch import Tensor, nn

from treeling.model.layers import pad_words, select_positions
from treeling.recipes.settings import HeadSettings

# Upper ends of the distance classes, on each side of a word.
DISTANCES = (1, 2, 3, 4, 6, 9, 14, 24)
N_OFFSETS = 2 * (len(DISTANCES) + 1) + 1  # left, right, and ROOT


def offset_classes(dependents: Tensor, heads: Tensor) -> Tensor:
    """Direction and rough distance from each dependent to its head, as a class. ROOT is class 0."""
    offset = heads - dependents
    distance = torch.bucketize(offset.abs(), torch.tensor(DISTANCES, device=offset.device))
    return torch.where(heads == 0, 0, 1 + 2 * distance + (offset > 0))


class Roles(nn.Module):
    """Each word as a dependent and as a head, and a learned ROOT."""

    def __init__(self, input_size: int, size: int, dropout: float) -> None:
        super().__init__()
        self.project = nn.Sequential(
            nn.Linear(input_size, 2 * size), nn.LeakyReLU(0.1), nn.Dropout(dropout)
        )
        self.root = nn.Parameter(torch.randn(size) * 0.1)

    def forward(self, states: Tensor, is_word: Tensor) -> tuple[Tensor, Tensor]:
        """[words, input size] to two of [sentence, 1 + position, size]."""
        padded = pad_words(self.project(states), is_word)
        root = self.root.repeat(2).expand(len(padded), 1, -1)
        dependents, heads = torch.cat([root, padded], 1).chunk(2, -1)
        return dependents, heads


class ArcScorer(nn.Module):
    def __init__(self, input_size: int, settings: HeadSettings) -> None:
        super().__init__()
        self.roles = Roles(input_size, settings.arc_size, settings.dropout)
        self.wanted_head = nn.Linear(settings.arc_size, settings.arc_size)
        self.wanted_offset = nn.Linear(settings.arc_size, N_OFFSETS)
        nn.init.zeros_(self.wanted_head.weight)
        # Start from what holds in every language: heads are near.
        self.wanted_offset.bias.data = -((torch.arange(N_OFFSETS) - 1).clamp(min=0) // 2) / 2

    def forward(self, states: Tensor, is_word: Tensor) -> Tensor:
        """Returns [sentence, dependent, head] with ROOT at 0, and -inf for impossible heads."""
        dependents, heads = self.roles(states, is_word)
        position = torch.arange(heads.size(1), device=states.device)
        offsets = offset_classes(position[:, None], position).expand(len(heads), -1, -1)
        scores: Tensor = self.wanted_head(dependents) @ heads.mT
        scores = scores + self.wanted_offset(dependents).gather(2, offsets)
        is_padding = position > is_word.sum(1)[:, None, None]
        return scores.masked_fill(is_padding | (position == position[:, None]), -torch.inf)


class RelationScorer(nn.Module):
    def __init__(self, input_size: int, n_relations: int, settings: HeadSettings) -> None:
        super().__init__()
        size = settings.relation_size
        self.roles = Roles(input_size, size, settings.dropout)
        self.bilinear = nn.Parameter(torch.zeros(size, n_relations * size))
        self.linear = nn.Linear(2 * size, n_relations)
        self.by_offset = nn.Embedding(N_OFFSETS, n_relations)
        nn.init.zeros_(self.by_offset.weight)

    def forward(self, states: Tensor, is_word: Tensor, head_of_word: Tensor) -> Tensor:
        """Returns [words, relations] for the given heads [words]."""
        dependents, heads = self.roles(states, is_word)
        dependents = dependents[:, 1:][is_word]
        heads = select_positions(heads, pad_words(head_of_word, is_word))[is_word]
        wanted = (dependents @ self.bilinear).unflatten(1, (-1, heads.size(1)))
        offsets = offset_classes(is_word.nonzero()[:, 1] + 1, head_of_word)
        scores: Tensor = (wanted @ heads[..., None]).squeeze(-1) + self.by_offset(offsets)
        scores = scores + self.linear(torch.cat([dependents, heads], -1))
        return scores
