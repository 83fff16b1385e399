"""Learning from raw text: the parser labels some of it, and learns from that too."""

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

# Gives 32 annotated sentences about a seventh of the mixed round.
TEMPERATURE = 2.5


def _label(parser: CachingParser, sentences: list[Sentence], seconds: float) -> list[Sentence]:
    """It stops early when the time is up."""
    deadline = time.monotonic() + seconds
    labelled: list[Sentence] = []
    for chunk in chunked(sentences, CHUNK_WORDS):
        labelled += (each.sentence for each in parser.predict_all(chunk, with_arcs=False))
        if distributed.run_on_main(lambda: time.monotonic() > deadline):
            break
    return labelled


def self_train(training: Trainer) -> None:
    """The rounds of training. Without raw text, or if the recipe labels none, there is one."""
    settings, network = training.recipe.raw, training.network
    steps = training.fit().steps
    if not (training.data.raw and settings.labelled_words):
        return
    first = trained_weights(network)
    seconds = 60 * settings.minutes or math.inf
    sample = next(chunked(training.data.raw, settings.labelled_words))
    labelled = _label(CachingParser(training.parser, training.data.vectors), sample, seconds / 2)
    n_words = sum(map(len, labelled))
    log.info("Labelled %s words of raw text", f"{n_words:,}")
    later: dict[str, Any] = {"schedule": "linear", "frozen_epochs": 0}
    training.fit(
        "mixed",
        labelled,
        seconds / 2,
        steps=math.ceil(settings.steps * min(n_words / settings.labelled_words, 1)),
        batch_words=2 * training.recipe.training.batch_words,
        temperature=TEMPERATURE,
        **later,
    )
    # The model's own labels have taught it words, and also its own mistakes in syntax.
    rate = training.recipe.training.learning_rate / 2
    training.fit("last", steps=math.ceil(steps / 2), learning_rate=rate, **later)
    last = trained_weights(network)
    average = {name: weight.lerp(first[name], 0.5) for name, weight in last.items()}
    training.end_with(average, first, last)
