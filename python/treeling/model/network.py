"""The one network: word vectors, a context layer, and a head for each column that the data has."""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

import torch
from torch import Tensor, nn

from treeling import decode
from treeling.model.constraints import constrain
from treeling.model.examples import IGNORE_INDEX, Batch
from treeling.model.heads import ArcScorer, RelationScorer, WordStates, make_tagger
from treeling.model.labels import Vocabulary
from treeling.model.layers import (
    BiLSTM,
    Dropout,
    EncoderProjection,
    SentenceDropout,
    SpellingEmbedding,
)
from treeling.recipes import Recipe
from treeling.recipes.settings import Part

if TYPE_CHECKING:
    from treeling.model.encoder.spec import EncoderSpec
    from treeling.model.encoder.words import WordEncoder

TREES = "trees"  # the task of heads and relations; each other column is a task
GUESS = "guess"  # UPOS, as scored before the context layer
PARTS: dict[Part, tuple[str, ...]] = {
    "vectors": ("vector_reader",),
    "spelling": ("spelling_reader",),
    "context": ("context", "embed_tag"),
    "taggers": ("taggers", "guess_tag"),
    "trees": ("arcs", "relations"),
}


def open_encoder(recipe: Recipe, source: "EncoderSpec | None" = None) -> "WordEncoder | None":
    """A model with no encoder never waits for transformers to be imported."""
    if not recipe.encoder.depths:
        return None
    from treeling.model.encoder.spec import EncoderSpec
    from treeling.model.encoder.words import WordEncoder

    return WordEncoder(
        source or EncoderSpec.open(recipe.encoder.name), recipe.encoder, recipe.modules
    )


class Network(nn.Module):
    def __init__(
        self, recipe: Recipe, vocabulary: Vocabulary, encoder: "WordEncoder | None"
    ) -> None:
        super().__init__()
        self.recipe, self.vocabulary, self.encoder = recipe, vocabulary, encoder
        self.is_udify = recipe.heads.style == "udify"
        n_labels = {column: len(labels) for column, labels in vocabulary.labels.items()}
        n_relations = n_labels.pop("deprels", 0)
        self.vector_reader = self.spelling_reader = self.guess_tag = self.context = None
        size = recipe.spelling.size
        if encoder:
            tasks = [*n_labels, *[TREES] * vocabulary.has_trees]
            n_layers = len(encoder.layers)
            self.vector_reader = EncoderProjection(encoder.size, n_layers, tasks, recipe.encoder)
            size += self.vector_reader.size
        if recipe.spelling.size:
            self.spelling_reader = SpellingEmbedding(len(vocabulary.spelling), recipe.spelling)
        # With few trees, syntax is far easier to learn over tags than over words.
        if recipe.context.tag_size and (n_tags := len(vocabulary.guessed_tags)):
            self.guess_tag = nn.Linear(size, n_tags)
            self.embed_tag = nn.Parameter(torch.randn(n_tags, recipe.context.tag_size))
            size += recipe.context.tag_size
        if recipe.context.layers:
            self.context = BiLSTM(size, recipe.context)
            size += self.context.size
        self.dropout = Dropout(0 if self.is_udify else recipe.heads.dropout)
        self.tree_dropout = SentenceDropout(recipe.heads.dropout if self.is_udify else 0)
        self.taggers = nn.ModuleDict(
            {column: make_tagger(column, size, n, recipe.heads) for column, n in n_labels.items()}
        )
        self.arcs = ArcScorer(size, recipe.heads) if vocabulary.has_trees else None
        self.relations = RelationScorer(size, n_relations, recipe.heads) if n_relations else None

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def forward(self, batch: Batch) -> Tensor:
        """The training loss per word. Masked cells add nothing."""
        read = self._reader(batch)
        scores = self._tag(read, batch)
        if self.guess_tag and "upos" in scores:
            scores[GUESS] = read("upos")[1]
        if self.arcs:
            word_states = read(TREES)[0]
            word_states = word_states._replace(
                states=self.tree_dropout(word_states.states, batch.word_mask)
            )
            scores["heads"] = self.arcs(word_states)[:, 1:][batch.word_mask]
        if self.relations:
            scores["deprels"] = self.relations(word_states, batch.targets["heads"].clamp(min=0))
        losses = [self._loss(scores[column], batch, column) for column in scores]
        penalty = self.encoder.penalty() if self.encoder else 0
        return torch.stack(losses).sum() / len(batch.spelling) + penalty

    def predict(self, batch: Batch) -> tuple[dict[str, Tensor], dict[str, Tensor]]:
        """Each word's label number in each column, and its head in the best tree: [words].

        Also their scores: [words, labels], and for heads [sentence, dependent, head].
        The batch's targets, of UPOS and heads, are taken as given.
        """
        read, word_mask = self._reader(batch, batch.targets.get("upos")), batch.word_mask
        scores = self._tag(read, batch)
        best = {column: own.argmax(-1) for column, own in scores.items()}
        if self.arcs:
            arcs = self.arcs(read(TREES)[0])
            if "heads" in batch.targets:
                heads = torch.full(arcs.shape[:2], IGNORE_INDEX, device=arcs.device)
                heads[:, 1:][word_mask] = batch.targets["heads"]
                arcs = constrain(arcs, heads)
            scores["heads"] = arcs
            best["heads"] = decode.mst(arcs, word_mask.sum(1))[:, 1:][word_mask]
        if self.relations:
            scores["deprels"] = self.relations(read(TREES)[0], best["heads"])
            best["deprels"] = scores["deprels"].argmax(-1)
        return best, scores

    def _reader(
        self, batch: Batch, tags: Tensor | None = None
    ) -> Callable[[str], tuple[WordStates, Tensor]]:
        """Maps a task to its reading and its GUESS. Tasks differ only under a layer mix.

        `tags` [words] replace the guess where they are not MASKED.
        """
        vectors, starts = batch.vectors, None
        if self.encoder and self.vector_reader:
            if vectors is None:
                with torch.set_grad_enabled(torch.is_grad_enabled() and not batch.holds_encoder):
                    vectors, starts = self.encoder(batch.sentences)
            vectors = self.vector_reader.standardise(vectors)

        @cache
        def read(task: str) -> tuple[WordStates, Tensor]:
            parts, roots, guess = [], None, torch.empty(0)
            if reader := self.vector_reader:
                parts.append(reader(vectors, task))
                if starts is not None and self.recipe.heads.root == "start":
                    roots = reader(reader.standardise(starts), task)
            if self.spelling_reader:
                parts.append(self.spelling_reader(batch.spelling))
            states = torch.cat(parts, -1)
            if self.guess_tag:
                guess = self.guess_tag(self.dropout(states))
                embedded = guess.detach().softmax(-1) @ self.embed_tag
                if tags is not None:
                    embedded[tags != IGNORE_INDEX] = self.embed_tag[tags[tags != IGNORE_INDEX]]
                states = torch.cat([states, embedded], -1)
            if self.context:
                states = torch.cat([states, self.context(states, batch.word_mask)], -1)
            return WordStates(self.dropout(states), batch.word_mask, roots), guess

        return read if self.recipe.encoder.mix else lambda task: read(TREES)

    def _tag(
        self, read: Callable[[str], tuple[WordStates, Tensor]], batch: Batch
    ) -> dict[str, Tensor]:
        scores = {task: tagger(read(task)[0].states) for task, tagger in self.taggers.items()}
        if "lemmas" in scores:
            scores["lemmas"] = scores["lemmas"].masked_fill(~batch.fitting_rules, -torch.inf)
        return scores

    def _loss(self, scores: Tensor, batch: Batch, column: str) -> Tensor:
        targets = batch.targets["upos" if column == GUESS else column]
        log_probabilities = scores.float().log_softmax(-1)
        losses = -log_probabilities.gather(1, targets.clamp(min=0)[:, None])[:, 0]
        is_tagger = column not in ("heads", "deprels")
        is_smoothed = is_tagger if self.is_udify else column not in ("heads", "lemmas")
        if is_smoothed and (smoothing := self.recipe.heads.label_smoothing):
            is_possible = log_probabilities.isfinite()  # not every lemma rule fits a word
            uniform = -log_probabilities.where(is_possible, 0).sum(1) / is_possible.sum(1)
            losses = (1 - smoothing) * losses + smoothing * uniform
        if is_tagger and self.is_udify:  # every sentence counts the same, whatever its length
            lengths = batch.word_mask.sum(1)
            losses = losses * (batch.mean_length / lengths).repeat_interleave(lengths)
        return losses.where(targets != IGNORE_INDEX, 0).sum()
