"""This module builds the model that a run will train: its vocabulary, network and rules."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from treeling._util import distributed
from treeling.corpus import Sentence
from treeling.model.calibration import BY_ANALOGY
from treeling.model.folder import Model, Provenance
from treeling.model.inputs import WordReader
from treeling.model.labels import Vocabulary
from treeling.model.memory import GlossCounts, Memory
from treeling.model.network import Network
from treeling.model.privacy.personal import is_personal
from treeling.model.summary import TrainingSummary
from treeling.recipes import Recipe
from treeling.rules import Rules
from treeling.training.data import TrainingData
from treeling.training.inflections import with_inflections
from treeling.training.label_mapping import with_labels_of
from treeling.training.loop import seeded
from treeling.training.substitution import substituted_sentences
from treeling.training.vector_cache import EncoderCache
from treeling.training.warm_start import WarmStart


class NewModel(NamedTuple):
    """A new model has random weights. It comes with what was gathered for its vocabulary."""

    model: Model
    start: WarmStart | None  # whose weights are yet to be copied in
    gloss_counts: GlossCounts
    substituted: list[Sentence]  # annotated sentences with the dictionary's words put in


def build_model(
    data: TrainingData, recipe: Recipe, provenance: Provenance, cache: EncoderCache
) -> NewModel:
    """Return an untrained model for this data. Its recipe reads text as its encoder does."""
    with seeded(provenance.seed):
        encoder = cache.encoder(recipe)
        if encoder and encoder.spec.adaptation:
            recipe = recipe.with_encoder(reading=encoder.spec.adaptation.reading)
        gloss_counts = GlossCounts(chain(data.sentences, data.raw) if recipe.glosses.read else ())
        memory = Memory()
        if recipe.glosses.read or data.lexicon:
            memory = Memory.collect(data.sentences, gloss_counts.commonest(), data.lexicon)
        substituted = substituted_sentences(data.sentences, memory.lexicon(), provenance.seed)
        vocabulary = _collect_vocabulary(data, recipe, memory, substituted)
        start = WarmStart.find(recipe, encoder, vocabulary)
        if start and bool(start.vocabulary.own_root) != bool(vocabulary.own_root):
            start = with_labels_of(start, vocabulary, data.sentences, recipe, encoder)
        if start:
            vocabulary = start.extend(vocabulary, recipe)
        network = Network(recipe, vocabulary, encoder).to(distributed.device())
    model = Model(network, provenance, summary=_lineage(start, data), rules=_rules(data, recipe))
    if vocabulary.memory.inflections:
        model = replace(model, calibration=BY_ANALOGY)
    return NewModel(model, start, gloss_counts, substituted)


def _collect_vocabulary(
    data: TrainingData, recipe: Recipe, memory: Memory, substituted: Sequence[Sentence]
) -> Vocabulary:
    words = chain.from_iterable(map(WordReader(memory, recipe).read_to_learn, data.sentences))
    features = (feature for word in words for feature in word.features)
    vocabulary = Vocabulary.collect(data.sentences, recipe, [*data.raw, *substituted], features)
    return with_inflections(vocabulary.model_copy(update={"memory": memory}), data, recipe)


def _rules(data: TrainingData, recipe: Recipe) -> Rules:
    if not (recipe.decoding.rules and recipe.decoding.inventory):
        return Rules()
    return Rules.learn(data.sentences, is_ud=recipe.labels.scheme == "ud", is_private=is_personal)


def _lineage(start: WarmStart | None, data: TrainingData) -> TrainingSummary:
    """Return what a new model inherits from its starting model and its teacher."""
    summary = TrainingSummary()
    if start:
        summary = summary.descending_from(start.summary, "start")
    if data.teacher:
        summary = summary.descending_from(data.teacher, "teacher")
    return summary
