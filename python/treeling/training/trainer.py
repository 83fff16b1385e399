"""This module trains a new network on annotated sentences."""

import math
import random
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain

import torch
from torch import Tensor

from treeling._util import distributed
from treeling._util.batching import length_batches
from treeling._util.hashes import digest
from treeling._util.progress import log
from treeling.corpus import Sentence
from treeling.model.examples import Example
from treeling.model.folder import Provenance
from treeling.model.migrations import vocabulary_text_to_hash
from treeling.model.network import PARTS
from treeling.model.privacy.network import Inheritance
from treeling.model.weights import restore_weights
from treeling.recipes import Recipe
from treeling.recipes.settings import TrainingSettings
from treeling.training.building import build_model
from treeling.training.checkpoint import RunDescription, describe_run
from treeling.training.count_vectors import feature_vectors
from treeling.training.data import TrainingData
from treeling.training.evaluator import DEV, Evaluator, treebanks_to_score
from treeling.training.loop import Step, TrainingJob, fit, seeded
from treeling.training.run import Run
from treeling.training.sampler import BatchSampler, default_steps, udify_schedule
from treeling.training.vector_cache import CachingParser, EncoderCache
from treeling.training.warm_start import WarmStart
from treeling.translit import normalize

STANDARDIZER_SENTENCES = 2000
# With this many words to learn from, each of `start_rates` is down to its square root.
OWN_DATA_WORDS = 5000
# For the length of training, a glossed or substituted word counts as this many more.
GLOSSED_STEPS = 1


class Trainer:
    """A trainer holds a new network and its data. Each call of `fit` trains one more round."""

    def __init__(
        self,
        data: TrainingData,
        recipe: Recipe,
        provenance: Provenance,
        cache: EncoderCache,
        run: Run,
    ) -> None:
        self.data, self.cache, self.run, self.seed = data, cache, run, provenance.seed
        self.model, start, self.gloss_counts, substituted = build_model(
            data, recipe, provenance, cache
        )
        self.network, self.recipe = self.model.network, self.model.network.recipe
        self.inheritance = start.inheritance if start else Inheritance()
        self.parser = CachingParser(self.model, cache)
        self.treebanks = [self._examples(sentences) for sentences in data.train]
        self.treebanks[0] += self._examples_without_entries(substituted)

        if start:
            start.copy_into(self.network)
        else:
            self._fit_standardizer()
        self._add_count_vectors()

        self.default_steps = self._default_steps(substituted, has_start=start is not None)
        self.rate_factors = self._rate_factors(has_start=start is not None)
        scored = treebanks_to_score(data, self.model.summary)
        self.evaluator = Evaluator(self.parser, scored, run.history_path if data.watched else None)
        self.dev_score = -math.inf
        self.description = self._describe_run(start)

    def fit(
        self,
        name: str = "",
        pseudo_labelled: Sequence[Sentence] = (),
        seconds: float = math.inf,
        **changes: object,
    ) -> int:
        """Train for one round, and return its number of steps.

        `name` tells the rounds' checkpoints apart, and `changes` are to the recipe's [training].
        """
        settings = self.recipe.training.model_copy(update=changes)
        treebanks = self.treebanks
        if pseudo_labelled:
            treebanks = [list(chain(*self.treebanks)), self._examples(pseudo_labelled)]
        sampler = BatchSampler(treebanks, settings, self.seed, self.default_steps)
        schedule = partial(udify_schedule, epoch_steps=sampler.epoch_steps)
        validate = partial(self.evaluator.validate, sampler)
        job = TrainingJob(
            self.network,
            partial(self._steps_from, sampler, settings),
            sampler.steps,
            seconds,
            validate=validate if self.evaluator.treebanks else None,
            validate_after=sampler.epoch_ends,
            rate_factors=self.rate_factors,
            schedule=schedule if settings.schedule == "udify" else None,
        )
        self._announce(sum(map(len, treebanks)), sampler.steps)
        checkpoint = None
        if self.run.checkpoints:
            script = self.recipe.encoder.script
            stage = f"{script}-{name}" if name else script
            checkpoint = self.run.checkpoints.stage(stage, self.description)
        progress = fit(job, settings, self.seed, checkpoint)
        self.evaluator.end_round(progress.history)
        self.dev_score = progress.best_score
        return sampler.steps

    def keep_best(self, *candidates: dict[str, Tensor]) -> None:
        """End with the weights that score best on dev, or with the first if there is no dev."""

        def dev_score(weights: dict[str, Tensor]) -> float:
            restore_weights(self.network, weights)
            return sum(self.evaluator.scores(DEV).values())

        has_dev = DEV in self.evaluator.treebanks
        restore_weights(self.network, max(candidates, key=dev_score) if has_dev else candidates[0])
        if self.evaluator.treebanks:
            self.dev_score = self.evaluator.rescore_last_step()

    def _default_steps(self, substituted: Sequence[Sentence], *, has_start: bool) -> int:
        n_words = sum(map(len, self.data.sentences))
        n_glossed = sum(len(example) for example in chain(*self.treebanks) if example.unglossed)
        n_read = round(n_words + GLOSSED_STEPS * (n_glossed + sum(map(len, substituted))))
        return default_steps(n_read, has_start=has_start)

    def _rate_factors(self, *, has_start: bool) -> dict[str, float]:
        """Return the factors on the learning rate, by the names of the network's layers."""
        factors = {"encoder": self.recipe.training.encoder_rate}
        if has_start:
            power = OWN_DATA_WORDS / (OWN_DATA_WORDS + sum(map(len, self.data.sentences)))
            for part, factor in self.recipe.training.start_rates.items():
                factors |= dict.fromkeys(PARTS[part], factor**power)
        return factors

    def _describe_run(self, start: WarmStart | None) -> RunDescription:
        encoder = self.network.encoder
        facts = {
            "seed": self.seed,
            "data": self.model.provenance.data_sha256,
            "segmenter": self.data.segmenter_version,
            "encoder": encoder and encoder.identity(),
            "starting model": start and start.identity,
            "vocabulary": digest([vocabulary_text_to_hash(self.network.vocabulary)]),
        }
        sections = Recipe.model_fields.keys() - {"adapt", "calibration"}
        return describe_run(self.recipe, sections, facts)

    def _examples(self, sentences: Sequence[Sentence]) -> list[Example]:
        """Return the examples, each with its twin for gloss dropout if that would differ."""
        featurizer = self.parser.featurizer
        examples = [featurizer.labelled(sentence) for sentence in sentences]
        for sentence, example in zip(sentences, examples, strict=True):
            if self.recipe.glosses.dropout and any(word.features for word in example.inputs):
                # New text has words that the memory lacks, so the sentence's own do not count.
                remembered = self.gloss_counts.elsewhere(sentence, self.inheritance.glosses)
                inputs = featurizer.reader.read_unglossed(sentence, remembered)
                if inputs != example.inputs:
                    example.unglossed = Example(inputs, targets=example.targets)
        self.cache.attach_vectors(examples, self.network)
        self.cache.attach_vectors([e.unglossed for e in examples if e.unglossed], self.network)
        return examples

    def _examples_without_entries(self, sentences: Sequence[Sentence]) -> list[Example]:
        featurizer, remembered = self.parser.featurizer, self.network.vocabulary.memory.glosses
        examples = [featurizer.labelled(sentence) for sentence in sentences]
        for sentence, example in zip(sentences, examples, strict=True):
            example.inputs = featurizer.reader.read_unglossed(sentence, remembered)
        self.cache.attach_vectors(examples, self.network)
        return examples

    def _with_gloss_dropout(self, examples: list[Example], step: int) -> list[Example]:
        generator, rate = random.Random(repr((self.seed, step))), self.recipe.glosses.dropout
        return [e.unglossed if e.unglossed and generator.random() < rate else e for e in examples]

    @torch.no_grad()
    def _fit_standardizer(self) -> None:
        network, examples = self.network, list(chain(*self.treebanks))
        if network.encoder and network.vector_reader and self.recipe.encoder.size:
            sample = examples[:: 1 + len(examples) // STANDARDIZER_SENTENCES]
            mixed = map(self.parser.featurizer.mixed_vectors, sample)
            vectors = [each for each in mixed if each is not None]
            if not vectors:
                vectors = [network.encoder([e.words for e in sample]).words]
            network.vector_reader.fit_standardizer(torch.cat(vectors))

    def _add_count_vectors(self) -> None:
        embedding, size = self.network.spelling_reader, self.recipe.raw.vector_size
        if embedding and size and self.data.raw:
            reading = self.recipe.encoder.reading
            words = [normalize(sentence.forms, reading) for sentence in self.data.raw]
            with seeded(self.seed):
                vectors = feature_vectors(words, self.network.vocabulary.spelling, size, reading)
            embedding.add_count_vectors(vectors)

    def _announce(self, n_sentences: int, steps: int) -> None:
        log.info(
            "Learning %s from %d sentences in %d steps%s",
            ", ".join(self.network.vocabulary.columns),
            n_sentences,
            steps,
            ", reading them romanised" if self.recipe.encoder.script == "latin" else "",
        )

    def _steps_from(
        self, sampler: BatchSampler, settings: TrainingSettings, start: int
    ) -> Iterator[Step]:
        frozen_steps = settings.frozen_epochs * sampler.epoch_steps
        for number, examples in enumerate(sampler.steps_from(start), start):
            n_words = sum(map(len, examples))
            own = distributed.shard(self._with_gloss_dropout(examples, number))
            step = []
            for indices in length_batches([*map(len, own)], settings.batch_words):
                batch = self.parser.featurizer.batch([own[i] for i in indices], self.network.device)
                batch = batch._replace(
                    mean_length=n_words / len(examples), is_encoder_frozen=number < frozen_steps
                )
                step.append((batch, len(batch.spelling) / n_words))
            yield step
