"""In self-training, the parser labels some raw text, and learns from those pseudo-labels too."""

import math
import time
from typing import Any

from treeling._util import distributed
from treeling._util.batching import chunked
from treeling._util.progress import log
from treeling.corpus import Sentence
from treeling.model.weights import trained_weights
from treeling.parser import CHUNK_WORDS
from treeling.training.trainer import Trainer
from treeling.training.vector_cache import CachingParser

# It gives 32 annotated sentences about a seventh of the mixed round.
SAMPLING_TEMPERATURE = 2.5


def self_train(trainer: Trainer, first_steps: int) -> None:
    """Run the two rounds that follow a first one of `first_steps`, and average the weights."""
    raw_settings, training_settings = trainer.recipe.raw, trainer.recipe.training
    first_weights = trained_weights(trainer.network)
    seconds = 60 * raw_settings.minutes or math.inf
    sample = next(chunked(trainer.data.raw, raw_settings.labelled_words))
    pseudo_labelled = _pseudo_label(trainer.parser, sample, seconds / 2)
    n_words = sum(map(len, pseudo_labelled))
    log.info("Labelled %s words of raw text", f"{n_words:,}")

    later_round: dict[str, Any] = {"schedule": "linear", "frozen_epochs": 0}
    trainer.fit(
        "mixed",
        pseudo_labelled,
        seconds / 2,
        steps=math.ceil(raw_settings.steps * min(n_words / raw_settings.labelled_words, 1)),
        batch_words=2 * training_settings.batch_words,
        temperature=SAMPLING_TEMPERATURE,
        **later_round,
    )
    # The pseudo-labels have taught it words, and also its own mistakes in syntax.
    rate = training_settings.learning_rate / 2
    trainer.fit("last", steps=math.ceil(first_steps / 2), learning_rate=rate, **later_round)

    last_weights = trained_weights(trainer.network)
    average = {name: last.lerp(first_weights[name], 0.5) for name, last in last_weights.items()}
    trainer.keep_best(average, first_weights, last_weights)


def _pseudo_label(
    parser: CachingParser, sentences: list[Sentence], seconds: float
) -> list[Sentence]:
    """Return the parses of as many sentences as there is time for."""
    deadline = time.monotonic() + seconds
    labelled: list[Sentence] = []
    for chunk in chunked(sentences, CHUNK_WORDS):
        labelled += (result.sentence for result in parser.predict_all(chunk))
        if distributed.run_on_main(lambda: time.monotonic() > deadline):
            break
    return labelled
