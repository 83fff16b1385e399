"""Learning from annotated sentences, as a task for the loop."""

import hashlib
import random
from collections.abc import Iterator, Sequence
from itertools import count, islice

import torch
from accelerate import Accelerator

from treeling import scoring
from treeling.batching import cut_batches
from treeling.corpus import Sentence
from treeling.errors import InputError
from treeling.model.encoder.words import WordEncoder
from treeling.model.examples import Batch, Example
from treeling.model.folder import Origin
from treeling.model.labels import Vocabulary, is_annotated
from treeling.model.network import Network
from treeling.parser import Parser
from treeling.progress import log
from treeling.recipes import Recipe
from treeling.training.checkpoint import Checkpoint
from treeling.training.loop import fit, seeded
from treeling.training.vectors import attach_vectors

CALIBRATION_SENTENCES = 2000
DEV_METRICS = ("UPOS", "UFeats", "Lemmas", "UAS", "LAS")
# Sentences are grouped by length times a factor this far from 1, so batches vary but pad little.
LENGTH_NOISE = 0.3


def annotated_only(sentences: Sequence[Sentence], name: str) -> list[Sentence]:
    """Leave out the sentences that nobody has started on."""
    annotated = [sentence for sentence in sentences if is_annotated(sentence)]
    if not annotated:
        raise InputError(f"{name}: no annotated sentence. Fill in UPOS, HEAD and DEPREL for a few.")
    if len(annotated) < len(sentences):
        log.info("%s: leaving out %d unannotated sentences", name, len(sentences) - len(annotated))
    return annotated


def origin_of(train: Sequence[Sentence], dev: Sequence[Sentence], seed: int) -> Origin:
    digest = hashlib.sha256()
    for sentence in (*train, "dev", *dev):
        digest.update(str(sentence).encode())
    return Origin(seed=seed, sentences=len(train), data_sha256=digest.hexdigest())


def fit_parser(
    train: Sequence[Sentence],
    dev: Sequence[Sentence],
    recipe: Recipe,
    encoder: WordEncoder,
    origin: Origin,
    checkpoint: Checkpoint | None = None,
) -> Parser:
    """A new parser, trained on checked sentences."""
    accelerator = Accelerator()
    vocabulary = Vocabulary.collect(train, recipe.spelling.max_features)
    with seeded(origin.seed):
        network = Network(recipe, vocabulary, encoder).to(accelerator.device)
    task = Supervised(Parser(network, origin), train, dev)
    columns = [*vocabulary.labels, *["heads"] * vocabulary.has_trees]
    log.info(
        "Learning %s from %d sentences in %d steps", ", ".join(columns), len(train), task.steps
    )
    fit(task, recipe.training, accelerator, origin.seed, checkpoint)
    return task.parser


class Supervised:
    def __init__(self, parser: Parser, train: Sequence[Sentence], dev: Sequence[Sentence]) -> None:
        self.parser, self.model, self.dev = parser, parser.network, dev
        self.settings = self.model.recipe.training
        self.examples = [parser.featurizer.labelled(sentence) for sentence in train]
        self.dev_examples = [parser.featurizer.unlabelled(sentence) for sentence in dev]
        attach_vectors(self.examples, self.model.encoder)
        attach_vectors(self.dev_examples, self.model.encoder)
        sample = self.examples[:: 1 + len(train) // CALIBRATION_SENTENCES]
        self.model.vector_reader.calibrate(
            torch.cat([example.vectors for example in sample if example.vectors is not None])
        )
        n_words = sum(map(len, train))
        self.steps: int = self.settings.steps or max(
            round(self.settings.steps_per_root_word * n_words**0.5), 1
        )
        self.validate = self._score_dev if dev else None

    def batches(self, start: int) -> Iterator[Batch]:
        plan = (batch for epoch in count() for batch in self._epoch(epoch))
        for examples in islice(plan, start, None):
            yield self.parser.featurizer.batch(examples, self.model.device)

    def _epoch(self, number: int) -> list[list[Example]]:
        generator = random.Random(repr((self.parser.origin.seed, number)))
        lengths = [len(example) for example in self.examples]
        noisy = [n * generator.uniform(1 - LENGTH_NOISE, 1 + LENGTH_NOISE) for n in lengths]
        order = sorted(range(len(lengths)), key=noisy.__getitem__, reverse=number % 2 == 1)
        batches = list(cut_batches(lengths, self.settings.batch_words, order))
        generator.shuffle(batches)
        return [[self.examples[i] for i in batch] for batch in batches]

    def _score_dev(self) -> float:
        parsed = self.parser.annotate_examples(self.dev, self.dev_examples)
        scores = scoring.evaluate(self.dev, parsed, partial=True)
        shown = {metric: scores[metric] for metric in DEV_METRICS if metric in scores}
        log.info("dev: %s", "  ".join(f"{metric} {score:.1f}" for metric, score in shown.items()))
        return sum(shown.values())
