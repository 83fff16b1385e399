"""Learning from annotated sentences."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path

import torch

from treeling import processes
from treeling.batching import cut_batches
from treeling.model.examples import Example
from treeling.model.folder import Origin
from treeling.model.labels import Vocabulary
from treeling.model.network import PARTS, Network, open_encoder
from treeling.parser import Parser
from treeling.progress import log
from treeling.recipes import Recipe
from treeling.recipes.settings import SCRIPTS
from treeling.training.checkpoint import Checkpoints, describe_job
from treeling.training.data import Data
from treeling.training.history import DEV, Examiner
from treeling.training.lexicon import feature_vectors
from treeling.training.loop import Step, Task, fit, seeded
from treeling.training.plan import Plan, udify_schedule
from treeling.training.start import Start
from treeling.training.vectors import CachingParser, attach_vectors
from treeling.translit import normalize

CALIBRATION_SENTENCES = 2000


def fit_parser(
    data: Data,
    recipe: Recipe,
    origin: Origin,
    checkpoints: Checkpoints | None = None,
    history: Path | None = None,
    *,
    earlier: Parser | None = None,
    seconds: float = math.inf,
) -> Parser:
    """A new parser, trained on checked sentences, in the script that does best on dev.

    A second round goes on from the `earlier` parser, for at most that many `seconds`.
    """

    def fit_script(script: str) -> tuple[float, Parser]:
        chosen = recipe.with_encoder(script=script)
        with seeded(origin.seed):
            is_reused = earlier and earlier.network.encoder and earlier.network.encoder.is_frozen
            encoder = earlier.network.encoder if earlier and is_reused else open_encoder(chosen)
            start = Start.of(earlier) if earlier else Start.find(chosen, encoder)
            vocabulary = Vocabulary.collect(data.sentences, recipe, data.raw)
            network = Network(chosen, start.grown(vocabulary) if start else vocabulary, encoder)
        parser = Parser(network.to(processes.device()), origin)
        lessons = _Lessons(parser, data, start)
        scored = ({DEV: data.dev} if data.dev else {}) | dict(data.watched)
        examiner = Examiner(
            CachingParser(parser, data.vectors),
            scored,
            lessons.plan.epochs_at,
            history if data.watched else None,
        )
        task = lessons.task()._replace(
            validate=examiner.validate if scored else None, seconds=seconds
        )
        log.info(
            "Learning %s from %d sentences in %d steps%s",
            ", ".join([*vocabulary.labels, *["heads"] * vocabulary.has_trees]),
            len(data.sentences),
            task.steps,
            ", reading them romanised" if script == "latin" else "",
        )
        facts = {
            "seed": origin.seed,
            "data": origin.data_sha256,
            "encoder": encoder and encoder.identity(),
            "starting model": start and start.identity,
        }
        job = describe_job(recipe, Recipe.model_fields.keys() - {"adapt"}, facts)
        checkpoint = checkpoints.stage("again" if earlier else script, job) if checkpoints else None
        progress = fit(task, recipe.training, origin.seed, checkpoint)
        if network.spelling_reader:
            network.spelling_reader.absorb_hints()
        parser.history = progress.history
        return progress.best_score, parser

    if earlier:
        return fit_script(earlier.network.recipe.encoder.script)[1]
    if recipe.encoder.script != "best":
        return fit_script(recipe.encoder.script)[1]
    if not data.dev:
        log.info("There is no --dev to choose a script on, so the encoder reads the original one")
        return fit_script("original")[1]
    _, parser = max(map(fit_script, SCRIPTS), key=lambda result: result[0])
    log.info("The %s script does best on dev", parser.network.recipe.encoder.script)
    return parser


class _Lessons:
    def __init__(self, parser: Parser, data: Data, start: Start | None) -> None:
        self.featurizer, self.network = parser.featurizer, parser.network
        self.settings = self.network.recipe.training
        treebanks = [[*map(self.featurizer.labelled, treebank)] for treebank in data.train]
        for examples in treebanks:  # one by one, so that the cache serves any mix of them
            attach_vectors(examples, self.network, data.vectors)
        if start:
            start.copy_into(self.network)
        else:
            self._calibrate([*chain(*treebanks)])
        if (
            data.raw
            and self.network.recipe.raw.vector_size
            and (reader := self.network.spelling_reader)
        ):
            words = [normalize(sentence.forms) for sentence in (*data.sentences, *data.raw)]
            features, size = self.network.vocabulary.spelling, self.network.recipe.raw.vector_size
            with seeded(parser.origin.seed):
                reader.add_hints(feature_vectors(words, features, size))
        self.has_start = start is not None
        self.plan = Plan(treebanks, self.settings, parser.origin.seed)

    def task(self) -> Task:
        rates = self.settings.start_rates if self.has_start else {}
        by_child = {child: rate for part, rate in rates.items() for child in PARTS[part]}
        schedule = partial(udify_schedule, epoch_steps=self.plan.epoch_steps)
        return Task(
            self.network,
            self._steps_from,
            self.plan.steps,
            validate_after=self.plan.epoch_ends,
            rates=by_child | {"encoder": self.settings.encoder_rate},
            schedule=schedule if self.settings.schedule == "udify" else None,
        )

    @torch.no_grad()
    def _calibrate(self, examples: list[Example]) -> None:
        network = self.network
        if network.encoder and network.vector_reader and network.recipe.encoder.size:
            sample = examples[:: 1 + len(examples) // CALIBRATION_SENTENCES]
            vectors = [example.vectors for example in sample if example.vectors is not None]
            words = torch.cat(vectors or [network.encoder([e.words for e in sample]).words])
            network.vector_reader.calibrate(words)

    def _steps_from(self, start: int) -> Iterator[Step]:
        frozen_steps = self.settings.frozen_epochs * self.plan.epoch_steps
        for number, examples in enumerate(self.plan.steps_from(start), start):
            n_words = sum(map(len, examples))
            own = processes.own_share(examples)
            step = []
            for indices in cut_batches([*map(len, own)], self.settings.batch_words):
                batch = self.featurizer.batch([own[i] for i in indices], self.network.device)
                batch = batch._replace(
                    mean_length=n_words / len(examples), holds_encoder=number < frozen_steps
                )
                step.append((batch, len(batch.spelling) / n_words))
            yield step
