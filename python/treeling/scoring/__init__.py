"""The metrics of the CoNLL 2018 shared task."""

import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeAlias

from treeling import _core
from treeling._util.files import StrPath, display_name
from treeling._util.progress import log
from treeling.corpus import BLANK, Sentence, SentenceLike, as_sentence, base_relation, read
from treeling.corpus.drafts import HOW_TO_CHECK, is_draft
from treeling.errors import InputError
from treeling.translit import SchemeLike, load_scheme
from treeling.translit.collapse import count_words
from treeling.translit.fit import warn_of_misfit

Treebank: TypeAlias = StrPath | Iterable[SentenceLike]


class Score(NamedTuple):
    """One metric's counts. Its rates are in percent."""

    correct: int
    gold: int
    system: int
    aligned: int | None
    """Gold words that have a partner. None for Tokens, Sentences and Words."""

    @property
    def precision(self) -> float:
        return _percent(self.correct, self.system)

    @property
    def recall(self) -> float:
        return _percent(self.correct, self.gold)

    @property
    def f1(self) -> float:
        return _percent(2 * self.correct, self.gold + self.system)

    @property
    def aligned_accuracy(self) -> float | None:
        return None if self.aligned is None else _percent(self.correct, self.aligned)


def evaluate(
    gold: Treebank, system: Treebank, *, partial: bool = False, lenient: bool = False
) -> dict[str, float]:
    """F1 in percent, under the official names. The two sides may be tokenised differently.

    With `partial`, blank gold cells are left out, and so are metrics that have no gold at all.
    Untouched drafts in `gold` are left out, unless it has nothing else.
    """
    return f1_scores(score(gold, system, partial=partial, lenient=lenient))


def score(
    gold: Treebank, system: Treebank, *, partial: bool = False, lenient: bool = False
) -> dict[str, Score]:
    """Like `evaluate`, with the counts behind each figure."""
    return compare(gold, system, partial=partial, lenient=lenient).scores()


def score_by_collapse(
    gold: Treebank,
    system: Treebank,
    scheme: SchemeLike,
    *,
    partial: bool = False,
    lenient: bool = False,
) -> dict[str, dict[str, Score]]:
    """Scores of "all" words, of those with a letter that the scheme "collapsed", and of "other"."""
    scheme = load_scheme(scheme)
    comparison = compare(gold, system, partial=partial, lenient=lenient)
    counts = count_words([*comparison.gold, *comparison.system])
    warn_of_misfit(scheme, counts.letters())
    touched = counts.collapse(scheme).touched_forms
    return {
        "all": comparison.scores(),
        "collapsed": comparison.scores(touched),
        "other": comparison.scores(counts.forms().keys() - touched),
    }


def f1_scores(scores: dict[str, Score]) -> dict[str, float]:
    return {metric: result.f1 for metric, result in scores.items()}


def table(scores: dict[str, Score]) -> str:
    """The scores as the official scorer prints them."""
    headings = ["Precision", "Recall", "F1 Score", "AligndAcc"]
    lines = [" |".join(["Metric    ", *(f"{heading:>10}" for heading in headings)])]
    lines.append("+".join(["-" * 11] * 5))
    for metric, result in scores.items():
        rates = [result.precision, result.recall, result.f1, result.aligned_accuracy]
        cells = ["" if rate is None else f"{rate:10.2f}" for rate in rates]
        lines.append(" |".join([f"{metric:10}", *cells]))
    return "\n".join(lines)


class Partner(NamedTuple):
    """A gold word, and what the system made of it. Words are numbered through all sentences."""

    system: int | None
    tag: str
    head: int | None  # -1 is ROOT
    relation: str
    # Whether the system has it too. None where partial gold is blank.
    has_tag: bool | None
    has_head: bool | None
    has_relation: bool | None

    @property
    def has_arc(self) -> bool | None:
        return (
            None
            if None in (self.has_head, self.has_relation)
            else self.has_head and self.has_relation
        )


class Comparison:
    """Two annotations of one text."""

    def __init__(self, gold: Treebank, system: Treebank, *, partial: bool, lenient: bool) -> None:
        if gold == system == "-":
            raise InputError("standard input can be read only once. Name a file for one side.")
        gold_name, gold_sentences = open_treebank(gold, "gold", lenient)
        system_name, system_sentences = open_treebank(system, "system", lenient)
        self.gold, self.system = [*gold_sentences], [*system_sentences]
        if not self.gold:
            raise InputError(f"{gold_name}: has no sentences. Name an annotated CoNLL-U file.")
        self.names = (gold_name, system_name)
        self.partial = partial
        self.left_out: list[int] = []  # indices of gold sentences whose text is not scored

    def scored_gold(self) -> list[Sentence]:
        """The gold sentences that are not left out."""
        left_out = set(self.left_out)
        return [sentence for index, sentence in enumerate(self.gold) if index not in left_out]

    def scores(self, forms: set[str] | None = None) -> dict[str, Score]:
        rows = _core.scorer.count(
            self.gold, self.system, self.names, self.partial, forms, self.left_out
        )
        return {row[0]: Score(*row[1:]) for row in rows}

    def partners(self) -> list[Partner]:
        """One for each scored gold word, aligned as for the scores."""
        return self.alignment()[0]

    def alignment(self) -> tuple[list[Partner], list[int]]:
        """The `partners`, and the scored system words that stand for no gold word."""
        places, unpaired = _core.scorer.alignment(self.gold, self.system, self.names, self.left_out)
        system, partners = [*_words(self.system)], []
        for (tag, head, relation), place in zip(_words(self.scored_gold()), places, strict=True):
            agreed = [False] * 3
            if place is not None:
                its_tag, its_head, its_relation = system[place]
                wanted = head if head is None or head < 0 else places[head]
                has_head = wanted is not None and wanted == its_head
                agreed = [
                    tag == its_tag,
                    has_head,
                    base_relation(relation) == base_relation(its_relation),
                ]
            facts = (
                None if self.partial and cell in (BLANK, None) else holds
                for cell, holds in zip((tag, head, relation), agreed, strict=True)
            )
            partners.append(Partner(place, tag, head, relation, *facts))
        return partners, unpaired


def compare(gold: Treebank, system: Treebank, *, partial: bool, lenient: bool) -> Comparison:
    """The comparison to score: it leaves out drafts, and warns of what gold lacks."""
    comparison = Comparison(gold, system, partial=partial, lenient=lenient)
    name, n_sentences = comparison.names[0], len(comparison.gold)
    drafts = [index for index, sentence in enumerate(comparison.gold) if is_draft(sentence)]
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
    if not partial:
        _warn_of_blanks(name, comparison.scored_gold())
    return comparison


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
    """What messages call it, and its sentences."""
    if isinstance(treebank, str | os.PathLike):
        return display_name(treebank), read(treebank, lenient=lenient)
    return f"the {side} data", map(as_sentence, treebank)


def _words(sentences: Iterable[Sentence]) -> Iterator[tuple[str, int | None, str]]:
    start = 0
    for sentence in sentences:
        heads = (
            head if head is None else start + head - 1 if head else -1 for head in sentence.heads
        )
        yield from zip(sentence.upos, heads, sentence.deprels, strict=True)
        start += len(sentence)


def _percent(part: int, whole: int) -> float:
    return 100 * (part / whole) if whole else 0.0
