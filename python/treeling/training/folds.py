"""This module parses each annotated sentence with a model that has not seen it."""

import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from treeling._util.progress import log
from treeling.corpus import Sentence
from treeling.corpus.drafts import HOW_TO_CHECK
from treeling.errors import InputError
from treeling.model.summary import SentenceSet
from treeling.parser import ParseResult
from treeling.recipes import Recipe, load_recipe
from treeling.training.data import TrainingData
from treeling.training.fitting import fit_model
from treeling.training.gold import checked
from treeling.training.vector_cache import CachingParser, EncoderCache
from treeling.training.warm_start import manifest_of
from treeling.translit import normalize

# A score on fewer sentences says less than one on all of them from an earlier starting model.
MIN_UNSEEN_SENTENCES = 8
# Short sentences are alike by chance, even between languages.
CHANCE_OVERLAP = 0.01


class Fold(NamedTuple):
    """A fold is held-out sentences, with their parses with confidence."""

    gold: list[Sentence]
    results: list[ParseResult]


def cross_validate(
    data: TrainingData, recipe: Recipe, folds: int, seed: int, cache: EncoderCache
) -> Iterator[Fold]:
    """Yield each fold, parsed by a model that has learned none of it."""
    for held_out, parser in fit_folds(data, recipe, folds, seed, cache):
        yield Fold(held_out, parser.predict_all(held_out, confidence=True))


def fit_folds(
    data: TrainingData,
    recipe: Recipe,
    folds: int,
    seed: int,
    cache: EncoderCache,
    *,
    every_sentence: bool = False,
) -> Iterator[tuple[list[Sentence], CachingParser]]:
    """Yield each fold's sentences, and a parser that has learned none of them.

    Untouched drafts take no part, since the model that made them may have learned the fold.
    Sentences that the starting model has learned are only trained on, unless `every_sentence` is
    to be parsed or too few are left: the folds then begin at a model that has not learned them.
    """
    sentences = checked(data.sentences)
    if data.sentences and not sentences:
        raise InputError(f"every sentence is an untouched draft, so none is gold. {HOW_TO_CHECK}")
    start, learned = _fair_start(recipe.training.start, sentences, folds, every_sentence)
    if start != recipe.training.start:
        log.info(
            "The folds start from %s, since the starting model has learned these sentences",
            "the starter model" if start else "scratch",
        )
        recipe = load_recipe(recipe, {"training.start": start})
    unseen = [sentence for sentence in sentences if sentence not in learned]
    seen = [sentence for sentence in sentences if sentence in learned]
    if seen:
        log.info("Scoring only the %d sentences that the starting model has not seen", len(unseen))
    parts = kfold(unseen, folds, seed)
    for number, held_out in enumerate(parts, 1):
        log.info("Fold %d of %d", number, folds)
        others = [sentence for part in parts if part is not held_out for sentence in part] + seen
        rest = TrainingData([others], lexicon=data.lexicon)
        fitted = fit_model(rest, recipe, rest.provenance(recipe, seed), cache)
        yield held_out, CachingParser(fitted.model, cache)


def _fair_start(
    start: str, sentences: Sequence[Sentence], folds: int, every_sentence: bool
) -> tuple[str, SentenceSet]:
    """Return the `training.start` for the folds, and the sentences that may then not be scored."""
    if not start:
        return start, SentenceSet()
    summary = manifest_of(start).record
    unseen = [sentence for sentence in sentences if sentence not in summary.learned]
    if len(unseen) == len(sentences):
        return start, SentenceSet()
    if every_sentence:
        if start == "starter" and len(unseen) >= (1 - CHANCE_OVERLAP) * len(sentences):
            return start, SentenceSet()
    elif len(distinct_sentences(unseen)) >= max(folds, MIN_UNSEEN_SENTENCES):
        return start, summary.learned
    earlier = "starter" if start != "starter" and summary.began_as_starter else ""
    return _fair_start(earlier, sentences, folds, every_sentence)


def distinct_sentences(sentences: Sequence[Sentence]) -> list[list[Sentence]]:
    """Return each different sentence in a list with its repeats."""
    repeats: dict[tuple[str, ...], list[Sentence]] = {}
    for sentence in sentences:
        repeats.setdefault(tuple(normalize(sentence.forms)), []).append(sentence)
    return list(repeats.values())


def kfold(sentences: Sequence[Sentence], folds: int, seed: int) -> list[list[Sentence]]:
    """Deal the sentences into folds. Repeats share one, so that none is learned and scored."""
    groups = distinct_sentences(sentences)
    if not 2 <= folds <= len(groups):
        raise InputError(
            f"{len(groups)} different sentences cannot be cut into {folds} folds. "
            "Use at least 2 folds, and no more than there are sentences."
        )
    random.Random(seed).shuffle(groups)
    return [[sentence for group in groups[k::folds] for sentence in group] for k in range(folds)]
