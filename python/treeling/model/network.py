"""The network scores a batch: it embeds the words, runs a BiLSTM, and has a head per column."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import torch
from torch import Tensor, nn

from treeling.model.examples import IGNORE_INDEX, Batch
from treeling.model.features import FeatureInventory, over_tags
from treeling.model.heads import (
    ArcScorer,
    MorphologyTagger,
    RelationScorer,
    WordStates,
    label_span,
    make_tagger,
)
from treeling.model.labels import Vocabulary
from treeling.model.layers import (
    BiLSTM,
    Dropout,
    EncoderProjection,
    SpellingEmbedding,
    VariationalDropout,
    permute_rows_by_sort_order,
)
from treeling.model.loss import loss_per_word
from treeling.model.meanings import MeaningTagger
from treeling.model.scores import Scores
from treeling.recipes import Recipe
from treeling.recipes.settings import Column, Part

if TYPE_CHECKING:
    from treeling.model.encoder.spec import EncoderSpec
    from treeling.model.encoder.words import WordEncoder

__all__ = ["PARTS", "Network", "open_encoder"]

TREES = "trees"  # the task of heads and relations; each other column is a task
MORPHOLOGY = ("xpos", "feats", "lemmas")
GIVEN_FEATURE_LOGIT = 3.0  # for a pair of FEATS that a gloss or an entry names
# If a word's UPOS is less likely than this, its FEATS allows for so many other tags.
SURE_TAG, OTHER_TAGS = 0.8, 2
# The network's attributes, under the names by which `training.start_rates` groups them.
PARTS: dict[Part, tuple[str, ...]] = {
    "vectors": ("vector_reader",),
    "spelling": ("spelling_reader", "morphology"),
    "context": ("context", "embed_tag"),
    "taggers": ("taggers", "guess_tag"),
    "trees": ("arcs", "relations"),
}


def open_encoder(recipe: Recipe, source: "EncoderSpec | None" = None) -> "WordEncoder | None":
    """Return the recipe's encoder, or None if it has none.

    It runs in 8-bit integers if the recipe and the device allow that.
    """
    if not recipe.encoder.depths:
        return None
    from treeling.model.encoder.opening import open_word_encoder
    from treeling.model.encoder.spec import EncoderSpec

    spec = source or EncoderSpec.open(recipe.encoder.name)
    return open_word_encoder(spec, recipe.encoder, recipe.modules)


class Network(nn.Module):
    """This is the one network of every recipe. It only scores, and a decoder then chooses.

    The names of its layers are those of the tensors in a saved model.
    """

    def __init__(
        self, recipe: Recipe, vocabulary: Vocabulary, encoder: "WordEncoder | None"
    ) -> None:
        super().__init__()
        self.recipe, self.vocabulary, self.encoder = recipe, vocabulary, encoder
        n_labels = {column: len(labels) for column, labels in vocabulary.labels.items()}
        n_relations = n_labels.pop("deprels", 0)
        self.vector_reader = self.spelling_reader = self.guess_tag = self.context = None
        size = recipe.spelling.size
        if encoder:
            tasks: list[str] = list(n_labels)
            if vocabulary.has_trees:
                tasks.append(TREES)
            n_layers = len(encoder.layers)
            self.vector_reader = EncoderProjection(encoder.size, n_layers, tasks, recipe.encoder)
            size += self.vector_reader.size
        if recipe.spelling.size:
            self.spelling_reader = SpellingEmbedding(
                vocabulary.spelling, recipe.spelling.size, recipe.spelling.dropout
            )
        # With few trees, syntax is far easier to learn over tags than over words.
        if recipe.context.tag_size and (n_tags := len(vocabulary.guessed_tags)):
            self.guess_tag = nn.Linear(size, n_tags)
            self.embed_tag = nn.Parameter(torch.randn(n_tags, recipe.context.tag_size))
            for rows in (*self.guess_tag.parameters(), self.embed_tag):
                permute_rows_by_sort_order(rows, vocabulary.guessed_tags)
            size += recipe.context.tag_size
        if recipe.context.layers:
            self.context = BiLSTM(size, recipe.context)
            size += self.context.size
        is_variational = recipe.heads.variational_dropout
        self.dropout = Dropout(0 if is_variational else recipe.heads.dropout)
        self.tree_dropout = VariationalDropout(recipe.heads.dropout if is_variational else 0)
        self.taggers = nn.ModuleDict({column: self._tagger(column, size) for column in n_labels})
        self.arcs = ArcScorer(size, recipe.heads) if vocabulary.has_trees else None
        self.relations = RelationScorer(size, n_relations, recipe.heads) if n_relations else None
        self.morphology = self.inventory = None
        if recipe.heads.morphology_size and n_labels.keys() & MORPHOLOGY:
            self.morphology = SpellingEmbedding(
                vocabulary.spelling, recipe.heads.morphology_size, recipe.spelling.dropout, std=0
            )
        if vocabulary.bundles:
            pairs, tags = ([*map(str, vocabulary.labels.get(c, ()))] for c in ("feats", "upos"))
            self.inventory = FeatureInventory(pairs, tags, vocabulary.bundles)
        self.meaning_tagger = None
        if encoder and vocabulary.tags_meanings:
            self.meaning_tagger = MeaningTagger(encoder)

    def _tagger(self, column: Column, input_size: int) -> nn.Module:
        labels, settings = self.vocabulary.labels[column], self.recipe.heads
        if not (settings.morphology_size and column in MORPHOLOGY):
            tagger = make_tagger(column, input_size, len(labels), settings)
        else:
            tag_size = self.recipe.context.tag_size if self.guess_tag else 0
            tagger = MorphologyTagger(input_size, len(labels), tag_size, settings)
        for name, rows in tagger.named_parameters():
            permute_rows_by_sort_order(rows, labels[label_span(name, len(labels))])
        return tagger

    @property
    def device(self) -> torch.device:
        """The device that holds the weights."""
        return next(self.parameters()).device

    def forward(self, batch: Batch) -> Tensor:
        """Return the training loss, which is what the training loop asks of any module."""
        loss = loss_per_word(self.score(batch), batch, self.recipe.heads)
        return loss + self.encoder.penalty() if self.encoder else loss

    def score(self, batch: Batch, given_upos: Tensor | None = None) -> Scores:
        """Return the logits of all labels and arcs.

        The BiLSTM reads `given_upos` [words] in place of the early tagger's, unless IGNORE_INDEX.
        """
        batch = self._with_tagged_meanings(batch)
        by_task = self._states_by_task(batch, given_upos)
        spelling = self.morphology(batch.spelling) if self.morphology else None
        tags: dict[str, Tensor] = {}
        score_by_upos: dict[str, Callable[[Tensor], Tensor]] = {}
        for column, tagger in self.taggers.items():
            states = by_task[column].states
            if spelling is not None and column in MORPHOLOGY:
                score_by_upos[column] = partial(
                    self._score_by_upos, column, batch, states, spelling
                )
            else:
                tags[column] = _informed(column, tagger(states), batch)
        if self.inventory and spelling is not None and "upos" in tags and not self.training:
            score_by_upos["feats"] = partial(
                self._score_feats,
                batch,
                by_task["feats"].states,
                spelling,
                tags["upos"],
                given_upos,
            )
        early_upos = by_task["upos"].early_upos if "upos" in tags else None
        arcs = score_relations = None
        if self.arcs:
            dropped = self.tree_dropout(by_task[TREES].states, batch.word_mask)
            word_states = by_task[TREES]._replace(states=dropped)
            arcs = self.arcs(word_states)
            if self.relations:
                score_relations = partial(self.relations, word_states)
        return Scores(batch.word_mask, tags, early_upos, arcs, score_relations, score_by_upos)

    def _with_tagged_meanings(self, batch: Batch) -> Batch:
        if not (self.meaning_tagger and self.encoder and any(batch.word_meanings)):
            return batch
        tags = self.vocabulary.guessed_tags
        logits = self.meaning_tagger(batch.word_meanings, tags, self.encoder)
        if batch.tag_logits is not None:
            logits += batch.tag_logits
        return batch._replace(tag_logits=logits)

    def _score_by_upos(
        self, column: str, batch: Batch, states: Tensor, spelling: Tensor, upos: Tensor
    ) -> Tensor:
        tags = states[:, :0]
        if self.guess_tag:
            tags = self.embed_tag.detach()[upos.clamp(min=0)] * (upos != IGNORE_INDEX)[:, None]
        logits = _informed(column, self.taggers[column](states, spelling, tags), batch)
        if column == "feats" and self.inventory:
            logits = self.inventory(logits, upos)
        return logits

    def _score_feats(
        self,
        batch: Batch,
        states: Tensor,
        spelling: Tensor,
        upos_logits: Tensor,
        given_upos: Tensor | None,
        upos: Tensor,
    ) -> Tensor:
        """Return the logits of FEATS under these tags, allowing for doubt about those not given."""
        logits = self._score_by_upos("feats", batch, states, spelling, upos)
        probabilities = upos_logits.float().softmax(1)
        own = probabilities.gather(1, upos[:, None])
        is_doubtful = own[:, 0] < SURE_TAG
        if given_upos is not None:
            is_doubtful &= given_upos == IGNORE_INDEX
        rows = is_doubtful.nonzero()[:, 0]
        if not len(rows):
            return logits
        n_others = min(OTHER_TAGS, probabilities.size(1) - 1)
        others = probabilities.scatter(1, upos[:, None], 0)[rows].topk(n_others)
        if batch.given_feats is not None:
            batch = batch._replace(given_feats=batch.given_feats[rows])
        score = partial(self._score_by_upos, "feats", batch, states[rows], spelling[rows])
        by_tag = torch.stack([logits[rows], *map(score, others.indices.T)]).float()
        logits[rows] = over_tags(by_tag, torch.cat([own[rows], others.values], 1).T).to(logits)
        return logits

    def _states_by_task(self, batch: Batch, given_upos: Tensor | None) -> dict[str, WordStates]:
        """Return what each task's head reads. The tasks differ only under a layer mix."""
        tasks = list(self.taggers)
        if self.arcs:
            tasks.append(TREES)
        vectors, starts = self._encode(batch)
        word_states = partial(self._word_states, batch, vectors, starts, given_upos)
        if self.recipe.encoder.mix:
            return {task: word_states(task) for task in tasks}
        return dict.fromkeys(tasks, word_states(TREES))

    def _encode(self, batch: Batch) -> tuple[Tensor | None, Tensor | None]:
        """Return the words' standardised vectors, and the raw ones of the start tokens."""
        if not (self.encoder and self.vector_reader):
            return None, None
        vectors, starts = batch.vectors, None
        if vectors is None:
            with torch.set_grad_enabled(torch.is_grad_enabled() and not batch.is_encoder_frozen):
                vectors, starts = self.encoder(batch.sentences)
                if glossed := [meanings for meanings in batch.meanings if meanings]:
                    is_glossed = torch.tensor([bool(meanings) for meanings in batch.meanings])
                    rows = is_glossed.to(vectors.device).repeat_interleave(batch.word_mask.sum(1))
                    mixed = vectors[rows].lerp(
                        self.encoder(glossed).words, self.recipe.glosses.weight
                    )
                    vectors = vectors.index_put((rows,), mixed)
        return self.vector_reader.standardize(vectors), starts

    def _word_states(
        self,
        batch: Batch,
        vectors: Tensor | None,
        starts: Tensor | None,
        given_upos: Tensor | None,
        task: str,
    ) -> WordStates:
        embeddings, roots, early_upos = [], None, None
        if projection := self.vector_reader:
            embeddings.append(projection(vectors, task))
            if starts is not None and self.recipe.heads.root == "start":
                roots = projection(projection.standardize(starts), task)
        if self.spelling_reader:
            embeddings.append(self.spelling_reader(batch.spelling))
        states = torch.cat(embeddings, -1)
        if self.guess_tag:
            early_upos = _informed("upos", self.guess_tag(self.dropout(states)), batch)
            states = torch.cat([states, self._embed_upos(early_upos, given_upos)], -1)
        if self.context:
            states = torch.cat([states, self.context(states, batch.word_mask)], -1)
        return WordStates(self.dropout(states), batch.word_mask, roots, early_upos)

    def _embed_upos(self, logits: Tensor, given_upos: Tensor | None) -> Tensor:
        """Return each word's expected tag embedding, or that of its given tag."""
        embedded = logits.detach().softmax(-1) @ self.embed_tag
        if given_upos is not None:
            is_given = given_upos != IGNORE_INDEX
            embedded[is_given] = self.embed_tag[given_upos[is_given]]
        return embedded


def _informed(column: str, logits: Tensor, batch: Batch) -> Tensor:
    """Return a column's logits with what is known of the words beforehand."""
    if column == "upos" and batch.tag_logits is not None:
        return logits + batch.tag_logits
    if column == "feats" and batch.given_feats is not None:
        return logits + GIVEN_FEATURE_LOGIT * batch.given_feats
    if column == "lemmas":
        return logits.masked_fill(~batch.lemma_rule_mask, -torch.inf)
    return logits
