"""The one network: word vectors, a context layer, and a head for each column that the data has."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from treeling import decode
from treeling.model.encoder.words import WordEncoder
from treeling.model.examples import MASKED, Batch
from treeling.model.heads import ArcScorer, RelationScorer
from treeling.model.labels import Vocabulary
from treeling.model.layers import Context, SpellingReader, VectorReader
from treeling.recipes import Recipe


class Reading(NamedTuple):
    """What the heads work from. Each tensor has one row a word."""

    states: Tensor
    tag_scores: dict[str, Tensor]
    first_guess: Tensor | None  # UPOS scores before the context layer


class Network(nn.Module):
    def __init__(self, recipe: Recipe, vocabulary: Vocabulary, encoder: WordEncoder) -> None:
        super().__init__()
        self.recipe, self.vocabulary, self.encoder = recipe, vocabulary, encoder
        n_labels = {column: len(labels) for column, labels in vocabulary.labels.items()}
        self.vector_reader = VectorReader(encoder.size, recipe.encoder)
        self.spelling_reader = SpellingReader(len(vocabulary.spelling), recipe.spelling)
        word_size = recipe.encoder.size + recipe.spelling.size
        # With few trees, syntax is far easier to learn over tags than over words.
        self.guess_tag = self.embed_tag = None
        if "upos" in n_labels:
            self.guess_tag = nn.Linear(word_size, n_labels["upos"])
            self.embed_tag = nn.Parameter(torch.randn(n_labels["upos"], recipe.context.tag_size))
            word_size += recipe.context.tag_size
        self.context = Context(word_size, recipe.context)
        self.dropout = nn.Dropout(recipe.heads.dropout)
        size = word_size + self.context.size
        n_relations = n_labels.pop("deprels", 0)
        self.taggers = nn.ModuleDict({column: nn.Linear(size, n) for column, n in n_labels.items()})
        self.arcs = ArcScorer(size, recipe.heads) if vocabulary.has_trees else None
        self.relations = RelationScorer(size, n_relations, recipe.heads) if n_relations else None

    @property
    def device(self) -> torch.device:
        return self.vector_reader.mean.device

    def forward(self, batch: Batch) -> Tensor:
        """The training loss per word. Masked cells add nothing."""
        states, scores, first_guess = self._read(batch)
        heads = batch.targets["heads"]
        if self.arcs:
            scores["heads"] = self.arcs(states, batch.is_word)[:, 1:][batch.is_word]
        if self.relations:
            scores["deprels"] = self.relations(states, batch.is_word, heads.clamp(min=0))
        losses = [self._loss(scores[column], batch, column) for column in scores]
        if first_guess is not None:
            losses.append(self._loss(first_guess, batch, "upos"))
        return torch.stack(losses).sum() / len(states)

    def predict(self, batch: Batch) -> dict[str, Tensor]:
        """Each word's label number in each column, and its head in the best tree: [words]."""
        states, scores, _ = self._read(batch)
        best = {column: tags.argmax(-1) for column, tags in scores.items()}
        if self.arcs:
            trees = decode.mst(self.arcs(states, batch.is_word), batch.is_word.sum(1))
            best["heads"] = trees[:, 1:][batch.is_word]
        if self.relations:
            best["deprels"] = self.relations(states, batch.is_word, best["heads"]).argmax(-1)
        return best

    def _read(self, batch: Batch) -> Reading:
        vectors = self.encoder(batch.sentences) if batch.vectors is None else batch.vectors
        words = torch.cat([self.vector_reader(vectors), self.spelling_reader(batch.spelling)], -1)
        first_guess = None
        if self.guess_tag:
            first_guess = self.guess_tag(self.dropout(words))
            words = torch.cat([words, first_guess.detach().softmax(-1) @ self.embed_tag], -1)
        states = self.dropout(torch.cat([words, self.context(words, batch.is_word)], -1))
        scores = {column: tagger(states) for column, tagger in self.taggers.items()}
        if "lemmas" in scores:
            scores["lemmas"] = scores["lemmas"].masked_fill(~batch.fitting_rules, -torch.inf)
        return Reading(states, scores, first_guess)

    def _loss(self, scores: Tensor, batch: Batch, column: str) -> Tensor:
        # Smoothing would put weight on impossible heads and rules.
        smoothing = 0.0 if column in ("heads", "lemmas") else self.recipe.heads.label_smoothing
        return functional.cross_entropy(
            scores,
            batch.targets[column],
            ignore_index=MASKED,
            reduction="sum",
            label_smoothing=smoothing,
        )
