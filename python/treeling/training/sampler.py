"""This module chooses the sentences and the learning rate of each training step."""

import random
from collections.abc import Iterator, Sequence
from itertools import accumulate, count, islice

from treeling._util.batching import length_batches
from treeling.model.examples import Example
from treeling.recipes.settings import TrainingSettings

# Sentences are grouped by length times a factor this far from 1, so batches vary but pad little.
LENGTH_NOISE = 0.1
UDIFY_WARMUP_STEPS = 8000
UDIFY_FACTOR = 5


def default_steps(n_words: int, *, has_start: bool) -> int:
    """Return the number of steps for this many training words.

    It is near what did well on dev at 32 and 1,700 sentences. More steps learn a few by heart.
    """
    return max(round((1.5 if has_start else 4) * n_words**0.68), 1)


def udify_schedule(step: int, epoch_steps: int) -> float:
    """Return the factor of the learning rate at a step of UDify's schedule.

    It is 1 in the first epoch. Then it ramps up, and decays with the inverse root of the step.
    The warm-up is UDify's, or one epoch if that is shorter, as its authors advise for less data.
    """
    if step < epoch_steps:
        return 1
    since, ramp = max(step - epoch_steps, 1), epoch_steps + min(epoch_steps, UDIFY_WARMUP_STEPS)
    return min(UDIFY_FACTOR * min(since**-0.5, since * ramp**-1.5), 1)


class BatchSampler:
    """A batch sampler yields each step's sentences, which depend on the seed alone."""

    def __init__(
        self,
        treebanks: Sequence[list[Example]],
        settings: TrainingSettings,
        seed: int,
        default_steps: int,
    ) -> None:
        self.treebanks, self.settings, self.seed = treebanks, settings, seed
        self.epoch_steps = len(self.epoch(0))
        epochs = range(0 if settings.steps else settings.epochs)
        self.epoch_ends = [*accumulate(len(self.epoch(number)) for number in epochs)]
        self.steps = settings.steps or max(self.epoch_ends, default=default_steps)

    def epochs_at(self, step: int) -> float:
        """Return how many epochs are done after this step."""
        if step in self.epoch_ends:
            return self.epoch_ends.index(step) + 1
        return round(step / self.epoch_steps, 2)

    def steps_from(self, start: int) -> Iterator[list[Example]]:
        """Return the endless stream of steps, from the one numbered `start`."""
        return islice((step for number in count() for step in self.epoch(number)), start, None)

    def epoch(self, number: int) -> list[list[Example]]:
        """Return the steps of one epoch."""
        generator = random.Random(repr((self.seed, number)))
        examples = self._draw(generator)
        if self.settings.by_length:
            # In turns from either end, so that the batch left half full is not always the same.
            examples.sort(
                key=lambda e: len(e) * generator.uniform(1 - LENGTH_NOISE, 1 + LENGTH_NOISE),
                reverse=number % 2 == 1,
            )
        else:
            generator.shuffle(examples)
        if size := self.settings.batch_sentences:
            steps = [examples[start : start + size] for start in range(0, len(examples), size)]
        else:
            order = range(len(examples))
            batches = length_batches([*map(len, examples)], self.settings.batch_words, order)
            steps = [[examples[i] for i in batch] for batch in batches]
        generator.shuffle(steps)
        return steps

    def _draw(self, generator: random.Random) -> list[Example]:
        """Draw an epoch's sentences. A treebank's share is its size to the power 1/T."""
        weights = [len(treebank) ** (1 / self.settings.temperature) for treebank in self.treebanks]
        scale = sum(map(len, self.treebanks)) / sum(weights)
        drawn = []
        for treebank, weight in zip(self.treebanks, weights, strict=True):
            repeats, rest = divmod(max(round(weight * scale), 1), len(treebank))
            drawn += treebank * repeats + generator.sample(treebank, rest)
        return drawn
