"""Parsing each annotated sentence with a model that has not seen it."""

import random
from collections.abc import Iterator, Sequence

from treeling.corpus import Sentence
from treeling.errors import InputError
from treeling.parser import Analysis
from treeling.progress import log
from treeling.recipes import Recipe, load_recipe
from treeling.training.data import Data
from treeling.training.start import starter_has_seen
from treeling.training.supervised import fit_parser
from treeling.training.vectors import CachingParser
from treeling.translit import normalize


def held_out_parses(
    data: Data, recipe: Recipe, folds: int, seed: int
) -> Iterator[tuple[list[Sentence], list[Analysis]]]:
    """Each fold, and its analyses by a model trained on the others."""
    parts = cut_folds(data.sentences, folds, seed)
    if recipe.training.start == "starter" and starter_has_seen(data.sentences):
        log.info("Starting from scratch, since the starter model has learned these sentences")
        recipe = load_recipe(recipe, {"training.start": ""})
    for number, held_out in enumerate(parts, 1):
        log.info("Fold %d of %d", number, folds)
        others = [sentence for part in parts if part is not held_out for sentence in part]
        rest = Data([others], vectors=data.vectors, encoders=data.encoders)
        parser = CachingParser(fit_parser(rest, recipe, rest.origin(recipe, seed)), data.vectors)
        yield held_out, parser.analyse_all(held_out, with_arcs=False, confidence=True)


def distinct_sentences(sentences: Sequence[Sentence]) -> list[list[Sentence]]:
    """Each with its repeats."""
    repeats: dict[tuple[str, ...], list[Sentence]] = {}
    for sentence in sentences:
        repeats.setdefault(tuple(normalize(sentence.forms)), []).append(sentence)
    return list(repeats.values())


def cut_folds(sentences: Sequence[Sentence], folds: int, seed: int) -> list[list[Sentence]]:
    """Repeats of a sentence share a fold, so that none is both learned and scored."""
    groups = distinct_sentences(sentences)
    if not 2 <= folds <= len(groups):
        raise InputError(
            f"{len(groups)} different sentences cannot be cut into {folds} folds. "
            "Use at least 2 folds, and no more than there are sentences."
        )
    random.Random(seed).shuffle(groups)
    return [[sentence for group in groups[k::folds] for sentence in group] for k in range(folds)]
