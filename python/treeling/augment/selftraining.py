"""Learning from raw text: a first parser labels some of it, and a second learns from both."""

import math
import time
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from treeling import processes
from treeling.augment.methods import lot
from treeling.batching import cut_chunks
from treeling.corpus import Sentence
from treeling.files import Paths, as_list, display_name
from treeling.model.folder import Origin
from treeling.parser import CHUNK_WORDS, Parser
from treeling.progress import log
from treeling.rawtext import Sieve, Tally
from treeling.recipes import Recipe, load_recipe
from treeling.training.checkpoint import Checkpoints
from treeling.training.data import Data
from treeling.training.supervised import fit_parser
from treeling.training.vectors import CachingParser

# The share of the time budget in which text is labelled.
LABELLING_SHARE = 0.4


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


def self_train(
    data: Data,
    recipe: Recipe,
    origin: Origin,
    checkpoints: Checkpoints | None = None,
    history: Path | None = None,
) -> Parser:
    """`fit_parser`, with a second round if there is raw text and the recipe labels some."""
    settings = recipe.raw
    if not (data.raw and settings.labelled_words):
        return fit_parser(data, recipe, origin, checkpoints, history)
    teacher = fit_parser(replace(data, watched={}), recipe, origin, checkpoints)
    seconds = 60 * settings.minutes or math.inf
    labelled = label(teacher, data, settings.labelled_words, LABELLING_SHARE * seconds)
    log.info("Labelled %s words of raw text", f"{sum(map(len, labelled)):,}")
    again = replace(data, train=[data.sentences, labelled])
    second = load_recipe(recipe, {"training.steps": 0, "training.epochs": settings.epochs})
    seconds *= 1 - LABELLING_SHARE
    return fit_parser(again, second, origin, checkpoints, history, earlier=teacher, seconds=seconds)
