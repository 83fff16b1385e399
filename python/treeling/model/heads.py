"""The heads are taggers, and biaffine scorers of arcs and relations (Dozat and Manning, 2017)."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from treeling.model.layers import dropout, pad_words, select_positions
from treeling.recipes.settings import HeadSettings

__all__ = [
    "BY_LABEL",
    "AdaptiveTagger",
    "ArcScorer",
    "MorphologyTagger",
    "RelationScorer",
    "WordStates",
    "cluster_ends",
    "label_span",
    "make_tagger",
]

# Upper ends of the distance classes, on each side of a word.
DISTANCES = (1, 2, 3, 4, 6, 9, 14, 24)
N_OFFSETS = 2 * (len(DISTANCES) + 1) + 1  # left, right, and ROOT
MIN_ADAPTIVE_LABELS = 15
BY_LABEL = ("weight", "bias", "by_spelling", "by_tag")  # a tagger's tensors with a row for each
# Chosen on dev. A word's state tells the training words apart, and so is soon learned by heart.
STATE_SCALE = 0.3
STATE_DROPOUT = 0.6  # of a word's whole state
SPELLING_STD = 0.3


def offset_classes(dependents: Tensor, heads: Tensor) -> Tensor:
    """Return each arc's direction and rough distance, as a class. Arcs from ROOT are class 0."""
    offset = heads - dependents
    distance = torch.bucketize(offset.abs(), torch.tensor(DISTANCES, device=offset.device))
    return torch.where(heads == 0, 0, 1 + 2 * distance + (offset > 0))


class WordStates(NamedTuple):
    """These are the contextual states of the words of a batch, which the heads read."""

    states: Tensor  # [words, size]
    word_mask: Tensor  # [sentence, position]
    roots: Tensor | None  # [sentence, size], unless ROOT is learned
    early_upos: Tensor | None  # [words, tags]: the logits of the tagger below the BiLSTM


def cluster_ends(n_labels: int) -> tuple[int, int]:
    """Return where an adaptive softmax's common labels end, and where its less common ones do."""
    common = round(n_labels / 15)
    return common, 3 * common


def label_span(name: str, n_labels: int) -> slice:
    """Return the labels whose rows come first in the tensor `name` of a tagger."""
    common, middle = cluster_ends(n_labels)
    spans = {
        **dict.fromkeys(BY_LABEL, slice(n_labels)),
        "head.weight": slice(common),
        "tail.0.1.weight": slice(common, middle),
        "tail.1.1.weight": slice(middle, n_labels),
    }
    return spans.get(name, slice(0))


class AdaptiveTagger(nn.AdaptiveLogSoftmaxWithLoss):
    """An adaptive softmax spends fewer weights on rare labels, which must come last."""

    def __init__(self, input_size: int, n_labels: int) -> None:
        super().__init__(input_size, n_labels, cluster_ends(n_labels), div_value=4)

    def forward(self, states: Tensor) -> Tensor:  # type: ignore[override]
        """Return log probabilities, [words, labels]."""
        with torch.autocast(states.device.type, enabled=False):
            return self.log_prob(states.float())


class MorphologyTagger(nn.Linear):
    """This tagger reads a word's state, its chosen UPOS, and its spelling by a path of its own.

    Each of its tensors has a row for each label.
    """

    def __init__(
        self, input_size: int, n_labels: int, tag_size: int, settings: HeadSettings
    ) -> None:
        super().__init__(input_size, n_labels)
        _zeroed(self)
        self.has_dropout = settings.dropout > 0
        self.by_spelling = nn.Parameter(
            torch.randn(n_labels, settings.morphology_size) * SPELLING_STD
        )
        self.by_tag = nn.Parameter(torch.zeros(n_labels, tag_size))

    def forward(self, states: Tensor, spelling: Tensor, tags: Tensor) -> Tensor:  # type: ignore[override]
        """Return logits [words, labels] from states and the embeddings of spelling and tags."""
        if self.training and self.has_dropout:
            states = dropout(states, STATE_DROPOUT, len(states), 1)
        of_state = super().forward(states * STATE_SCALE)
        return of_state + spelling @ self.by_spelling.T + tags @ self.by_tag.T


def make_tagger(column: str, input_size: int, n_labels: int, settings: HeadSettings) -> nn.Module:
    """Return the layer that scores one column's labels from a word's state."""
    has_many_labels = column in ("feats", "lemmas") and n_labels >= MIN_ADAPTIVE_LABELS
    if settings.adaptive_softmax and has_many_labels:
        return AdaptiveTagger(input_size, n_labels)
    return nn.Linear(input_size, n_labels)


class HeadDependentMLP(nn.Module):
    """This layer projects each word, and ROOT, as a dependent and as a head.

    With a `size` of 0, both are the state itself.
    """

    def __init__(self, input_size: int, size: int, settings: HeadSettings) -> None:
        super().__init__()
        self.size = size or input_size
        self.is_dropout_variational = settings.variational_dropout
        self.project = None
        if size:
            linear = nn.Linear(input_size, 2 * size)
            activation = nn.ELU() if settings.activation == "elu" else nn.LeakyReLU(0.1)
            self.project = nn.Sequential(linear, activation)
            if settings.shared_init:
                for weight in linear.parameters():
                    weight.data[size:] = weight.data[:size]
        self.dropout = settings.dropout
        if settings.root == "learned":
            self.root = nn.Parameter(torch.randn(self.size) * 0.1)

    def forward(self, word_states: WordStates) -> tuple[Tensor, Tensor]:
        """Return the dependents and the heads, each [sentence, 1 + position, size]."""
        words = pad_words(self._project_twice(word_states.states), word_states.word_mask)
        if self.project and self.training and self.dropout:
            positions = 1 if self.is_dropout_variational else words.size(1)
            words = dropout(words, self.dropout, len(words), positions, words.size(2))
        if word_states.roots is None:
            roots = self.root.repeat(2).expand(len(words), -1)
        else:
            roots = self._project_twice(word_states.roots)
        dependents, heads = torch.cat([roots[:, None].to(words), words], 1).chunk(2, -1)
        return dependents, heads

    def _project_twice(self, states: Tensor) -> Tensor:
        both: Tensor = self.project(states) if self.project else states.repeat(1, 2)
        return both


class ArcScorer(nn.Module):
    """This biaffine layer scores every arc, with a term for its direction and distance."""

    def __init__(self, input_size: int, settings: HeadSettings) -> None:
        super().__init__()
        self.roles = HeadDependentMLP(input_size, settings.arc_size, settings)
        self.wanted_head = _zeroed(nn.Linear(self.roles.size, self.roles.size))
        self.wanted_offset = nn.Linear(self.roles.size, N_OFFSETS) if settings.distances else None
        if self.wanted_offset:
            # Start from what holds in every language: heads are near.
            distance_class = (torch.arange(N_OFFSETS) - 1).clamp(min=0) // 2
            self.wanted_offset.bias.data = -distance_class / 2

    def forward(self, word_states: WordStates) -> Tensor:
        """Return [sentence, dependent, head] with ROOT at 0, and -inf for impossible heads."""
        dependents, heads = self.roles(word_states)
        position = torch.arange(heads.size(1), device=heads.device)
        scores: Tensor = self.wanted_head(dependents) @ heads.mT
        if self.wanted_offset:
            offsets = offset_classes(position[:, None], position).expand(len(heads), -1, -1)
            scores = scores + self.wanted_offset(dependents).gather(2, offsets)
        is_padding = position > word_states.word_mask.sum(1)[:, None, None]
        scores = scores.masked_fill(is_padding | (position == position[:, None]), -torch.inf)
        return scores


class RelationScorer(nn.Module):
    """This biaffine layer scores the relations of one chosen arc for each word."""

    def __init__(self, input_size: int, n_relations: int, settings: HeadSettings) -> None:
        super().__init__()
        self.roles = HeadDependentMLP(input_size, settings.relation_size, settings)
        size = self.roles.size
        self.bilinear = nn.Parameter(torch.zeros(size, n_relations * size))
        self.linear = _zeroed(nn.Linear(2 * size, n_relations))
        self.by_offset = (
            _zeroed(nn.Embedding(N_OFFSETS, n_relations)) if settings.distances else None
        )

    def forward(self, word_states: WordStates, head_of_word: Tensor) -> Tensor:
        """Return [words, relations] for heads [words], or [words, k, relations] for [words, k]."""
        word_mask, size = word_states.word_mask, self.roles.size
        candidates = head_of_word.view(len(head_of_word), -1)  # [words, k]
        dependents, heads = self.roles(word_states)
        dependents = dependents[:, 1:][word_mask]
        heads = select_positions(heads, pad_words(candidates, word_mask).flatten(1))
        heads = heads.unflatten(1, (word_mask.size(1), -1))[word_mask]  # [words, k, size]
        by_relation = (dependents @ self.bilinear).unflatten(1, (-1, size))
        scores: Tensor = heads @ by_relation.mT
        scores += self.linear(torch.cat([dependents[:, None].expand_as(heads), heads], -1))
        if self.by_offset:
            scores += self.by_offset(offset_classes(word_mask.nonzero()[:, 1:] + 1, candidates))
        return scores.view(*head_of_word.shape, -1)


def _zeroed(module: nn.Module) -> nn.Module:
    for weight in module.parameters():
        nn.init.zeros_(weight)
    return module
