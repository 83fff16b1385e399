"""Learning from raw text: the parser labels some of it, and learns from that too."""

import math
import time
from collections.abc import Iterable

from treeling import processes
from treeling.augment.methods import lot
from treeling.batching import cut_chunks
from treeling.corpus import Sentence
from treeling.files import Paths, as_list, display_name
from treeling.model.weights import restore_weights, trained_weights
from treeling.parser import CHUNK_WORDS, Parser
from treeling.progress import log
from treeling.rawtext import Sieve, Tally
from treeling.training.data import Data
from treeling.training.supervised import Training
from treeling.training.vectors import CachingParser

# Gives 32 annotated sentences about a seventh of the mixed round.
TEMPERATURE = 2.5


def read_raw(paths: Paths, most_words: int, exclude: Iterable[Sentence]) -> list[Sentence]:
    """The beginning of the text, shuffled so that any first part of it is a fair sample."""
    tally = Tally()
    sentences = next(cut_chunks(Sieve(exclude).sentences(paths, tally), most_words), [])
    tally.report(", ".join(map(display_name, as_list(paths))))
    return sorted(sentences, key=lot)


def label(
    teacher: Parser, data: Data, most_words: int, seconds: float = math.inf
) -> list[Sentence]:
    """The first sentences of the raw text, parsed. It stops early when the time is up."""
    deadline, parser = time.monotonic() + seconds, CachingParser(teacher, data.vectors)
    labelled: list[Sentence] = []
    for chunk in cut_chunks(next(cut_chunks(data.raw, most_words)), CHUNK_WORDS):
        labelled += (sentence for sentence, _ in parser.analyse_all(chunk, with_arcs=False))
        if processes.on_first(lambda: time.monotonic() > deadline):
            break
    return labelled


def self_train(training: Training) -> None:
    """The rounds of training. Without raw text, or if the recipe labels none, there is one."""
    settings, network = training.recipe.raw, training.network
    steps = training.fit().steps
    if not (training.data.raw and settings.labelled_words):
        return
    first = trained_weights(network)
    seconds = 60 * settings.minutes or math.inf
    labelled = label(training.parser, training.data, settings.labelled_words, seconds / 2)
    log.info("Labelled %s words of raw text", f"{sum(map(len, labelled)):,}")
    later = {"schedule": "linear", "frozen_epochs": 0}
    training.fit(
        "mixed",
        labelled,
        seconds / 2,
        steps=settings.steps,
        batch_words=2 * training.recipe.training.batch_words,
        temperature=TEMPERATURE,
        **later,
    )
    # The model's own labels have taught it words, and also its own mistakes in syntax.
    rate = training.recipe.training.learning_rate / 2
    training.fit("last", steps=math.ceil(steps / 2), learning_rate=rate, **later)
    last = trained_weights(network)
    restore_weights(network, {name: weight.lerp(first[name], 0.5) for name, weight in last.items()})
