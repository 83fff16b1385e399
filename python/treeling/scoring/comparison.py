"""This module aligns a system's annotation with the gold annotation of the same text."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TypeAlias

from treeling import _core
from treeling._util.files import StrPath, display_name
from treeling._util.progress import log
from treeling.corpus import BLANK, Labels, Sentence, SentenceLike, as_sentence, base_relation, read
from treeling.corpus.drafts import HOW_TO_CHECK, gold_part
from treeling.errors import InputError
from treeling.scoring.agreement import GoldWord, compare_words
from treeling.scoring.metrics import Score

__all__ = ["Comparison", "Treebank", "compare", "open_treebank"]

Treebank: TypeAlias = StrPath | Iterable[SentenceLike]

SAMPLE_SENTENCES = 200
OTHER_LABELS_SHARE = 0.1  # fewer are slips


class Comparison:
    """A comparison holds the gold and the system's annotation of one text."""

    def __init__(
        self,
        gold: Treebank,
        system: Treebank,
        *,
        partial: bool,
        lenient: bool,
        labels: Labels = "ud",
    ) -> None:
        if gold == system == "-":
            raise InputError("standard input can be read only once. Name a file for one side.")
        gold_name, gold_sentences = open_treebank(gold, "gold", lenient)
        system_name, system_sentences = open_treebank(system, "system", lenient)
        self.gold = list(gold_sentences)
        self.system = list(system_sentences)
        if not self.gold:
            raise InputError(f"{gold_name}: has no sentences. Name an annotated CoNLL-U file.")
        self.names = (gold_name, system_name)
        self.partial, self.labels = partial, labels
        self.left_out: list[int] = []  # indices of gold sentences whose text is not scored

    def scored_gold(self) -> list[Sentence]:
        """Return the gold sentences that are not left out."""
        left_out = set(self.left_out)
        return [sentence for index, sentence in enumerate(self.gold) if index not in left_out]

    def scores(self, forms: set[str] | None = None) -> dict[str, Score]:
        """Return the score of each metric, over all words or over those with these forms."""
        rows = _core.scorer.count(
            self.gold, self.system, self.names, self.partial, forms, self.left_out, self.labels
        )
        return {row[0]: Score(*row[1:]) for row in rows}

    def aligned_words(self) -> tuple[list[GoldWord], list[int]]:
        """Return the scored gold words, and the scored system words that align with none."""
        alignment, unaligned = _core.scorer.alignment(
            self.gold, self.system, self.names, self.left_out
        )
        words = compare_words(
            self.scored_gold(), self.system, alignment, partial=self.partial, labels=self.labels
        )
        return list(words), unaligned


def compare(
    gold: Treebank, system: Treebank, *, partial: bool, lenient: bool, labels: Labels
) -> Comparison:
    """Return a comparison that leaves out gold's drafts, and warn of what gold lacks."""
    comparison = Comparison(gold, system, partial=partial, lenient=lenient, labels=labels)
    name, n_sentences = comparison.names[0], len(comparison.gold)
    drafts, n_shared = [], 0
    for index, sentence in enumerate(comparison.gold):
        gold_cells = gold_part(sentence)
        if gold_cells is None:
            drafts.append(index)
        elif gold_cells is not sentence:
            comparison.gold[index] = gold_cells
            n_shared += 1
    if n_shared:
        comparison.partial = True
        log.warning(
            "warning: %s: a model has filled cells in %d of %d sentences. They are left out of "
            "the scores, as blank cells are with --partial. %s",
            name,
            n_shared,
            n_sentences,
            HOW_TO_CHECK,
        )
    if len(drafts) == n_sentences:
        log.warning(
            "warning: %s has only untouched drafts, which are no gold. The figures are the "
            "agreement of two parses, not accuracy. %s",
            name,
            HOW_TO_CHECK,
        )
    elif drafts:
        comparison.left_out = drafts
        log.warning(
            "warning: %s: untouched drafts are left out of the scores: %d of %d sentences. %s",
            name,
            len(drafts),
            n_sentences,
            HOW_TO_CHECK,
        )
    if not comparison.partial:
        _warn_of_blanks(name, comparison.scored_gold())
    if labels == "ud":
        _warn_of_other_labels(name, comparison.gold)
    return comparison


def _warn_of_other_labels(name: str, gold: list[Sentence]) -> None:
    relations = Counter(each for sentence in gold[:SAMPLE_SENTENCES] for each in sentence.deprels)
    del relations[BLANK]
    others = [
        each for each in relations.elements() if not _core.rules.is_relation(base_relation(each))
    ]
    if len(others) > OTHER_LABELS_SHARE * relations.total():
        log.warning(
            "warning: %s has relations that are not UD's, such as %r. The official scores cut them "
            "at the colon. To score them whole, add --labels own.",
            name,
            others[0],
        )


def _warn_of_blanks(name: str, gold: list[Sentence]) -> None:
    n_words = sum(map(len, gold))
    blanks = [
        f"{column} in {'all' if count == n_words else f'{count:,}'}"
        for column, count in _core.scorer.blank_cells(gold)
        if count
    ]
    if blanks:
        log.warning(
            "warning: %s has blank cells among its %s scored words: %s. Where gold is blank, the "
            "official scores count any lemma as right, and any other label as wrong. "
            "To leave blank cells out, use --partial.",
            name,
            f"{n_words:,}",
            ", ".join(blanks),
        )


def open_treebank(treebank: Treebank, side: str, lenient: bool) -> tuple[str, Iterator[Sentence]]:
    """Return what messages call a treebank, and its sentences."""
    if isinstance(treebank, str | os.PathLike):
        return display_name(treebank), read(treebank, lenient=lenient)
    return f"the {side} data", map(as_sentence, treebank)
