"""Learning from annotated sentences."""

import math
import random
from collections.abc import Iterator, Sequence
from itertools import count, islice

import torch
from accelerate import PartialState

from treeling import scoring
from treeling.batching import cut_batches
from treeling.corpus import Sentence
from treeling.model.encoder.source import Source
from treeling.model.encoder.words import WordEncoder
from treeling.model.examples import Example
from treeling.model.folder import Origin
from treeling.model.labels import Vocabulary
from treeling.model.network import Network
from treeling.parser import Parser
from treeling.progress import log
from treeling.recipes import Recipe
from treeling.recipes.settings import SCRIPTS
from treeling.training.checkpoint import Checkpoints, describe_job
from treeling.training.loop import Step, Task, fit, seeded
from treeling.training.vectors import attach_vectors

CALIBRATION_SENTENCES = 2000
DEV_METRICS = ("UPOS", "UFeats", "Lemmas", "UAS", "LAS")
# Sentences are grouped by length times a factor this far from 1, so batches vary but pad little.
LENGTH_NOISE = 0.3


def fit_parser(
    train: Sequence[Sentence],
    dev: Sequence[Sentence],
    recipe: Recipe,
    origin: Origin,
    checkpoints: Checkpoints | None = None,
) -> Parser:
    """A new parser, trained on checked sentences, in the script that does best on `dev`."""
    source = Source.open(recipe.encoder.name)
    vocabulary = Vocabulary.collect(train, recipe)

    def fit_script(script: str) -> tuple[float, Parser]:
        chosen = recipe.with_encoder(script=script)
        with seeded(origin.seed):
            encoder = WordEncoder(source, chosen.encoder, chosen.modules)
            network = Network(chosen, vocabulary, encoder).to(PartialState().device)
        parser = Parser(network, origin)
        task = _Lessons(parser, train, dev).task()
        log.info(
            "Learning %s from %d sentences in %d steps%s",
            ", ".join([*vocabulary.labels, *["heads"] * vocabulary.has_trees]),
            len(train),
            task.steps,
            ", reading them romanised" if script == "latin" else "",
        )
        facts = {"seed": origin.seed, "data": origin.data_sha256, "encoder": encoder.identity()}
        job = describe_job(recipe, Recipe.model_fields.keys() - {"adapt"}, facts)
        checkpoint = checkpoints.stage(script, job) if checkpoints else None
        return fit(task, recipe.training, origin.seed, checkpoint).best_score, parser

    if recipe.encoder.script != "best":
        return fit_script(recipe.encoder.script)[1]
    if not dev:
        log.info("There is no --dev to choose a script on, so the encoder reads the original one")
        return fit_script("original")[1]
    _, parser = max(map(fit_script, SCRIPTS), key=lambda result: result[0])
    log.info("The %s script does best on dev", parser.network.recipe.encoder.script)
    return parser


def default_steps(n_words: int) -> int:
    """Near what did well on dev at 32 and 1,700 sentences. More steps learn a few by heart."""
    return max(round(4 * n_words**0.68), 1)


class _Lessons:
    def __init__(self, parser: Parser, train: Sequence[Sentence], dev: Sequence[Sentence]) -> None:
        self.parser, self.network, self.dev = parser, parser.network, dev
        recipe, encoder = self.network.recipe, self.network.encoder
        self.settings = recipe.training
        self.examples = [parser.featurizer.labelled(sentence) for sentence in train]
        self.dev_examples = [parser.featurizer.unlabelled(sentence) for sentence in dev]
        if encoder.is_frozen and recipe.heads.root == "learned":
            attach_vectors(self.examples, encoder)
            attach_vectors(self.dev_examples, encoder)
        if recipe.encoder.size:
            sample = self.examples[:: 1 + len(train) // CALIBRATION_SENTENCES]
            vectors = [example.vectors for example in sample if example.vectors is not None]
            with torch.no_grad():
                words = torch.cat(vectors or [encoder([example.words for example in sample]).words])
            self.network.vector_reader.calibrate(words)

    def task(self) -> Task:
        steps = self.settings.steps or sum(len(self._epoch(n)) for n in range(self.settings.epochs))
        return Task(
            self.network,
            self._steps_from,
            steps or default_steps(sum(map(len, self.examples))),
            validate=self._score_dev if self.dev else None,
        )

    def _steps_from(self, start: int) -> Iterator[Step]:
        plan = (step for epoch in count() for step in self._epoch(epoch))
        for batches in islice(plan, start, None):
            sizes = [sum(map(len, examples)) for examples in batches]
            yield [
                (self.parser.featurizer.batch(examples, self.network.device), size / sum(sizes))
                for examples, size in zip(batches, sizes, strict=True)
            ]

    def _epoch(self, number: int) -> list[list[list[Example]]]:
        """Steps, of batches, of examples."""
        generator = random.Random(repr((self.parser.origin.seed, number)))
        if size := self.settings.batch_sentences:
            shuffled = generator.sample(self.examples, len(self.examples))
            n_steps = math.ceil(len(shuffled) / size)
            return [self._cut(shuffled[k * size : (k + 1) * size]) for k in range(n_steps)]
        noisy = [
            len(e) * generator.uniform(1 - LENGTH_NOISE, 1 + LENGTH_NOISE) for e in self.examples
        ]
        # In turns from either end, so that the batch left half full is not always the same.
        order = sorted(range(len(noisy)), key=noisy.__getitem__, reverse=number % 2 == 1)
        batches = self._cut(self.examples, order)
        generator.shuffle(batches)
        return [[batch] for batch in batches]

    def _cut(self, examples: list[Example], order: list[int] | None = None) -> list[list[Example]]:
        batches = cut_batches([*map(len, examples)], self.settings.batch_words, order)
        return [[examples[i] for i in batch] for batch in batches]

    def _score_dev(self) -> float:
        parsed = self.parser.annotate_examples(self.dev, self.dev_examples)
        scores = scoring.evaluate(self.dev, parsed, partial=True)
        shown = {metric: scores[metric] for metric in DEV_METRICS if metric in scores}
        log.info("dev: %s", "  ".join(f"{metric} {score:.1f}" for metric, score in shown.items()))
        return sum(shown.values())
