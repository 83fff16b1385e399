"""Learning from annotated sentences."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path

import torch
from torch import Tensor

from treeling._util import distributed
from treeling._util.batching import length_batches
from treeling._util.hashes import digest
from treeling._util.progress import log
from treeling.corpus import Sentence
from treeling.model.examples import Example
from treeling.model.folder import Model, Provenance
from treeling.model.labels import Vocabulary
from treeling.model.network import PARTS, Network
from treeling.model.summary import SentenceSet, TrainingSummary
from treeling.model.weights import restore_weights
from treeling.parser import Parser
from treeling.recipes import Recipe
from treeling.recipes.settings import SCRIPTS, TrainingSettings
from treeling.training.checkpoint import Checkpoints, describe_job
from treeling.training.count_vectors import feature_vectors
from treeling.training.data import Data
from treeling.training.evaluator import DEV, Evaluator
from treeling.training.gold import checked, report_overlap, scorable
from treeling.training.loop import Step, Task, fit, seeded
from treeling.training.sampler import BatchSampler, default_steps, udify_schedule
from treeling.training.vector_cache import CachingParser, attach_vectors
from treeling.training.warm_start import WarmStart
from treeling.translit import normalize

CALIBRATION_SENTENCES = 2000
# With this many words to learn from, each of `start_rates` is down to its square root.
OWN_DATA_WORDS = 5000


class Trainer:
    """A new network and its data. Each round of `fit` goes on from the one before."""

    def __init__(
        self,
        data: Data,
        recipe: Recipe,
        origin: Provenance,
        checkpoints: Checkpoints | None,
        history: Path | None,
    ) -> None:
        self.data, self.recipe, self.checkpoints = data, recipe, checkpoints
        with seeded(origin.seed):
            encoder = data.encoder(recipe)
            vocabulary = Vocabulary.collect(data.sentences, recipe, data.raw)
            start = WarmStart.find(recipe, encoder, vocabulary)
            self.network = Network(
                recipe, start.grown(vocabulary) if start else vocabulary, encoder
            )
        record = TrainingSummary()
        if start:
            record = record.descending_from(start.record, "start")
        if data.teacher:
            record = record.descending_from(data.teacher, "teacher")
        self.parser = Parser(Model(self.network.to(distributed.device()), origin, summary=record))
        self.treebanks = [*map(self._examples, data.train)]
        self.n_words = sum(map(len, data.sentences))
        self.steps = default_steps(self.n_words, has_start=start is not None)
        self.rates = {"encoder": recipe.training.encoder_rate}
        if start:
            start.copy_into(self.network)
            power = OWN_DATA_WORDS / (OWN_DATA_WORDS + self.n_words)
            for part, rate in recipe.training.start_rates.items():
                self.rates |= dict.fromkeys(PARTS[part], rate**power)
        else:
            self._calibrate()
        self._add_count_vectors()
        scored = _scored_treebanks(data, record)
        reader = CachingParser(self.parser, data.vectors)
        self.evaluator = Evaluator(reader, scored, history if data.watched else None)
        self.dev_score = -math.inf
        facts = {
            "seed": origin.seed,
            "data": origin.data_sha256,
            "encoder": encoder and encoder.identity(),
            "starting model": start and start.identity,
            "vocabulary": digest([self.network.vocabulary.model_dump_json()]),
        }
        self.job = describe_job(
            recipe, Recipe.model_fields.keys() - {"adapt", "calibration"}, facts
        )

    def fit(
        self,
        name: str = "",
        more: Sequence[Sentence] = (),
        seconds: float = math.inf,
        **changes: object,
    ) -> BatchSampler:
        """`name` tells the rounds apart, `more` joins the data, and `changes` are to [training]."""
        settings = self.recipe.training.model_copy(update=changes)
        treebanks = [[*chain(*self.treebanks)], self._examples(more)] if more else self.treebanks
        seed = self.parser.model.provenance.seed
        plan = BatchSampler(treebanks, settings, seed, self.steps)
        schedule = partial(udify_schedule, epoch_steps=plan.epoch_steps)
        task = Task(
            self.network,
            partial(self._steps_from, plan, settings),
            plan.steps,
            seconds,
            validate=partial(self.evaluator.validate, plan) if self.evaluator.treebanks else None,
            validate_after=plan.epoch_ends,
            rates=self.rates,
            schedule=schedule if settings.schedule == "udify" else None,
        )
        vocabulary, script = self.network.vocabulary, self.recipe.encoder.script
        log.info(
            "Learning %s from %d sentences in %d steps%s",
            ", ".join([*vocabulary.labels, *["heads"] * vocabulary.has_trees]),
            sum(map(len, treebanks)),
            task.steps,
            ", reading them romanised" if script == "latin" else "",
        )
        stage = f"{script}-{name}" if name else script
        checkpoint = self.checkpoints.stage(stage, self.job) if self.checkpoints else None
        progress = fit(task, settings, seed, checkpoint)
        self.evaluator.end_round(progress.history)
        self.dev_score = progress.best_score
        return plan

    def end_with(self, *candidates: dict[str, Tensor]) -> None:
        """Keep the weights that score best on dev, or else the first, and enter their scores."""

        def dev_score(weights: dict[str, Tensor]) -> float:
            restore_weights(self.network, weights)
            return sum(self.evaluator.scores(DEV).values())

        restore_weights(
            self.network,
            max(candidates, key=dev_score) if DEV in self.evaluator.treebanks else candidates[0],
        )
        if self.evaluator.treebanks:
            self.dev_score = self.evaluator.end_training()

    def _examples(self, sentences: Sequence[Sentence]) -> list[Example]:
        examples = [*map(self.parser.featurizer.labelled, sentences)]
        attach_vectors(examples, self.network, self.data.vectors)
        return examples

    @torch.no_grad()
    def _calibrate(self) -> None:
        network, examples = self.network, [*chain(*self.treebanks)]
        if network.encoder and network.vector_reader and self.recipe.encoder.size:
            sample = examples[:: 1 + len(examples) // CALIBRATION_SENTENCES]
            vectors = [example.vectors for example in sample if example.vectors is not None]
            words = torch.cat(vectors or [network.encoder([e.words for e in sample]).words])
            network.vector_reader.fit_standardizer(words)

    def _add_count_vectors(self) -> None:
        reader, size = self.network.spelling_reader, self.recipe.raw.vector_size
        if reader and size and self.data.raw:
            words = [normalize(sentence.forms) for sentence in self.data.raw]
            with seeded(self.parser.model.provenance.seed):
                reader.add_count_vectors(
                    feature_vectors(words, self.network.vocabulary.spelling, size)
                )

    def _steps_from(
        self, plan: BatchSampler, settings: TrainingSettings, start: int
    ) -> Iterator[Step]:
        frozen_steps = settings.frozen_epochs * plan.epoch_steps
        for number, examples in enumerate(plan.steps_from(start), start):
            n_words = sum(map(len, examples))
            own = distributed.shard(examples)
            step = []
            for indices in length_batches([*map(len, own)], settings.batch_words):
                batch = self.parser.featurizer.batch([own[i] for i in indices], self.network.device)
                batch = batch._replace(
                    mean_length=n_words / len(examples), holds_encoder=number < frozen_steps
                )
                step.append((batch, len(batch.spelling) / n_words))
            yield step


def _scored_treebanks(data: Data, inherited: TrainingSummary) -> dict[str, Sequence[Sentence]]:
    """Dev without what the model learns, and the watched treebanks, all without drafts."""
    if not (data.dev or data.watched):
        return {}
    learned = inherited.learned | SentenceSet.of(data.sentences)
    report_overlap(DEV, data.dev, learned, "they are left out of it")
    scored: dict[str, Sequence[Sentence]] = {DEV: scorable(data.dev, learned)}
    for name, sentences in data.watched.items():
        report_overlap(name, sentences, learned, "its history is too high")
        scored[name] = checked(sentences)
    return {name: sentences for name, sentences in scored.items() if sentences}


def fit_parser(
    data: Data,
    recipe: Recipe,
    origin: Provenance,
    checkpoints: Checkpoints | None = None,
    history: Path | None = None,
    rounds: Callable[[Trainer], object] = Trainer.fit,
) -> Parser:
    """A new parser, trained on checked sentences, in the script that does best on dev."""

    def fit_script(script: str) -> Trainer:
        training = Trainer(data, recipe.with_encoder(script=script), origin, checkpoints, history)
        rounds(training)
        training.parser.history = training.evaluator.earlier
        if training.network.spelling_reader:
            training.network.spelling_reader.absorb_count_vectors()
        return training

    if recipe.encoder.script != "best":
        return fit_script(recipe.encoder.script).parser
    if not data.dev:
        log.info("There is no --dev to choose a script on, so the encoder reads the original one")
        return fit_script("original").parser
    best = max(map(fit_script, SCRIPTS), key=lambda training: training.dev_score)
    log.info("The %s script does best on dev", best.recipe.encoder.script)
    best.evaluator.write()
    return best.parser
