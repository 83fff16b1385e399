"""Which annotated sentences may count as gold when a model is scored or calibrated."""

from collections.abc import Iterable, Sequence

from treeling._util.progress import log
from treeling.corpus import Sentence
from treeling.corpus.drafts import HOW_TO_CHECK, is_draft
from treeling.model.summary import SentenceSet


def checked(sentences: Iterable[Sentence]) -> list[Sentence]:
    """Return the sentences that are not untouched drafts."""
    return [sentence for sentence in sentences if not is_draft(sentence)]


def scorable(sentences: Iterable[Sentence], learned: SentenceSet) -> list[Sentence]:
    """Return the checked sentences that are not among those learned."""
    return [sentence for sentence in checked(sentences) if sentence not in learned]


def report_drafts(name: str, sentences: Sequence[Sentence]) -> None:
    """Say how many of a treebank's sentences are untouched drafts, if any are."""
    if n_drafts := sum(map(is_draft, sentences)):
        log.warning(
            "%s: %d of its %d sentences are untouched drafts, which no score or calibration "
            "uses. %s",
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
