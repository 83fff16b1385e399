"""The one network: word vectors, a context layer, and a head for each column that the data has."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from treeling import decode
from treeling.model.encoder.words import WordEncoder
from treeling.model.examples import MASKED, Batch
from treeling.model.heads import ArcScorer, Reading, RelationScorer
from treeling.model.labels import Vocabulary
from treeling.model.layers import Context, SpellingReader, VectorReader
from treeling.recipes import Recipe


class Network(nn.Module):
    def __init__(self, recipe: Recipe, vocabulary: Vocabulary, encoder: WordEncoder) -> None:
        super().__init__()
        self.recipe, self.vocabulary, self.encoder = recipe, vocabulary, encoder
        n_labels = {column: len(labels) for column, labels in vocabulary.labels.items()}
        self.vector_reader = VectorReader(encoder.size, recipe.encoder)
        self.spelling_reader = self.guess_tag = self.context = None
        if recipe.spelling.size:
            self.spelling_reader = SpellingReader(len(vocabulary.spelling), recipe.spelling)
        size = self.vector_reader.size + recipe.spelling.size
        # With few trees, syntax is far easier to learn over tags than over words.
        if recipe.context.tag_size and "upos" in n_labels:
            self.guess_tag = nn.Linear(size, n_labels["upos"])
            self.embed_tag = nn.Parameter(torch.randn(n_labels["upos"], recipe.context.tag_size))
            size += recipe.context.tag_size
        if recipe.context.layers:
            self.context = Context(size, recipe.context)
            size += self.context.size
        self.dropout = nn.Dropout(recipe.heads.dropout)
        n_relations = n_labels.pop("deprels", 0)
        self.taggers = nn.ModuleDict({column: nn.Linear(size, n) for column, n in n_labels.items()})
        self.arcs = ArcScorer(size, recipe.heads) if vocabulary.has_trees else None
        self.relations = RelationScorer(size, n_relations, recipe.heads) if n_relations else None

    @property
    def device(self) -> torch.device:
        return self.vector_reader.mean.device

    def forward(self, batch: Batch) -> Tensor:
        """The training loss per word. Masked cells add nothing."""
        reading, first_guess = self._read(batch)
        scores = self._tag(reading, batch)
        if self.arcs:
            scores["heads"] = self.arcs(reading)[:, 1:][batch.is_word]
        if self.relations:
            scores["deprels"] = self.relations(reading, batch.targets["heads"].clamp(min=0))
        losses = [self._loss(scores[column], batch, column) for column in scores]
        if first_guess is not None:
            losses.append(self._loss(first_guess, batch, "upos"))
        return torch.stack(losses).sum() / len(reading.states) + self.encoder.penalty()

    def predict(self, batch: Batch) -> dict[str, Tensor]:
        """Each word's label number in each column, and its head in the best tree: [words]."""
        reading, _ = self._read(batch)
        best = {column: scores.argmax(-1) for column, scores in self._tag(reading, batch).items()}
        if self.arcs:
            trees = decode.mst(self.arcs(reading), batch.is_word.sum(1))
            best["heads"] = trees[:, 1:][batch.is_word]
        if self.relations:
            best["deprels"] = self.relations(reading, best["heads"]).argmax(-1)
        return best

    def _read(self, batch: Batch) -> tuple[Reading, Tensor | None]:
        """Also gives the UPOS scores from before the context layer, if there are any."""
        vectors, roots, first_guess = batch.vectors, None, None
        if vectors is None:
            vectors, starts = self.encoder(batch.sentences)
            if self.recipe.heads.root == "start":
                roots = self.vector_reader(starts)
        states = self.vector_reader(vectors)
        if self.spelling_reader:
            states = torch.cat([states, self.spelling_reader(batch.spelling)], -1)
        if self.guess_tag:
            first_guess = self.guess_tag(self.dropout(states))
            states = torch.cat([states, first_guess.detach().softmax(-1) @ self.embed_tag], -1)
        if self.context:
            states = torch.cat([states, self.context(states, batch.is_word)], -1)
        return Reading(self.dropout(states), batch.is_word, roots), first_guess

    def _tag(self, reading: Reading, batch: Batch) -> dict[str, Tensor]:
        scores = {column: tagger(reading.states) for column, tagger in self.taggers.items()}
        if "lemmas" in scores:
            scores["lemmas"] = scores["lemmas"].masked_fill(~batch.fitting_rules, -torch.inf)
        return scores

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
