"""This module decides which sentences count as gold when a model is scored or calibrated."""

from collections.abc import Iterable, Sequence

from treeling._util.progress import log
from treeling.corpus import Sentence
from treeling.corpus.drafts import HOW_TO_CHECK, gold_part, is_draft
from treeling.model.summary import SentenceSet


def checked(sentences: Iterable[Sentence]) -> list[Sentence]:
    """Return the sentences that a person has annotated, with a model's untouched cells blank."""
    return [gold for gold in map(gold_part, sentences) if gold is not None]


def unchecked(sentences: Iterable[Sentence]) -> list[Sentence]:
    """Return the untouched drafts that have no cell of a person's."""
    return [sentence for sentence in sentences if gold_part(sentence) is None]


def scorable(sentences: Iterable[Sentence], learned: SentenceSet) -> list[Sentence]:
    """Return the checked sentences that are not among those learned."""
    return [sentence for sentence in checked(sentences) if sentence not in learned]


def report_drafts(name: str, sentences: Sequence[Sentence]) -> None:
    """Say how many of a treebank's sentences are untouched drafts, if any are."""
    if n_drafts := sum(map(is_draft, sentences)):
        log.warning(
            "%s: %d of its %d sentences are untouched drafts. No score or calibration uses the "
            "cells that a model filled in them. %s",
            name,
            n_drafts,
            len(sentences),
            HOW_TO_CHECK,
        )


def report_overlap(
    name: str, sentences: Sequence[Sentence], learned: SentenceSet, consequence: str
) -> None:
    """Warn if a model or one of its ancestors was trained on sentences that it is scored on."""
    if n_learned := sum(sentence in learned for sentence in sentences):
        log.warning(
            "warning: %s: %d of its %d sentences are in the training data of this model, or of a "
            "model that it comes from, so %s.",
            name,
            n_learned,
            len(sentences),
            consequence,
        )
