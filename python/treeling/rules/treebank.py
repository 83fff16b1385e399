"""This module learns which of UD's rules a treebank follows, and which labels it uses."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, Self

from pydantic import Field

from treeling import _core
from treeling._util.progress import log
from treeling.corpus import BLANK, Sentence, base_relation
from treeling.corpus.drafts import gold_part
from treeling.recipes.settings import Column, Strict
from treeling.rules.arc_counts import ArcCount, count_arcs
from treeling.rules.closed_class import ClosedClass

__all__ = ["RULE_NAMES", "Rules", "Violation", "are_ud_labels"]

COLUMNS: dict[str, Column] = {
    "LEMMA": "lemmas",
    "UPOS": "upos",
    "FEATS": "feats",
    "HEAD": "heads",
    "DEPREL": "deprels",
}
DESCRIPTIONS = _core.rules.describe()
RULE_NAMES = tuple(name for name, _, _ in DESCRIPTIONS)
# Annotators slip, so a rule is off only from this many breaches plus this share of its occasions.
TOLERATED_SLIPS = 4
TOLERATED_SHARE = 0.15
# From more words than this, a network learns all that arc counts could tell it.
MAX_COUNTED_WORDS = 10_000


class Violation(NamedTuple):
    """A violation is the breach of a rule at a word. Words are numbered from 0."""

    word: int
    column: Column
    rule: str  # the official validator's name for it
    message: str
    other: int | None  # a second word that is involved, other than the head


class Rules(Strict):
    """These are one treebank's rules: by default, all of UD's up to the validator's level 3."""

    off: tuple[str, ...] = ()
    relations: dict[str, int] = Field(default_factory=dict)  # how often each subtype is used
    auxiliaries: ClosedClass = ClosedClass()
    copulas: ClosedClass = ClosedClass()
    arcs: tuple[ArcCount, ...] = ()  # of a small treebank only

    @classmethod
    def learn(
        cls,
        sentences: Sequence[Sentence],
        *,
        is_ud: bool = True,
        is_private: Callable[[str], bool] = lambda _: False,
    ) -> Self:
        """Return the rules that these sentences follow, allowing for slips.

        The only words that it keeps are auxiliaries and copulas: none from a draft's unchecked
        cells, and none that `is_private`.
        """
        is_ud = is_ud and _has_ud_labels(sentences)
        auxiliaries, copulas = _closed_classes(
            filter(None, map(gold_part, sentences)) if is_ud else (), is_private
        )
        is_small = sum(map(len, sentences)) <= MAX_COUNTED_WORDS
        return cls(
            off=tuple(sorted(_unfollowed(sentences) if is_ud else RULE_NAMES)),
            relations=dict(sorted(_label_counts(sentences, "deprels").items())),
            auxiliaries=auxiliaries,
            copulas=copulas,
            arcs=count_arcs(sentences) if is_small else (),
        )

    def unused_relations(self, labels: Sequence[str]) -> list[str]:
        """Return those of a model's relations that the treebank plainly does not use.

        They are subtypes that it lacks, and bare relations that it always gives a subtype.
        """
        if not self.relations.keys() & set(labels):
            return []
        subtyped = Counter[str]()
        for label in labels:
            subtyped[base_relation(label)] += self.relations.get(label, 0)
        return [
            label
            for label in labels
            if label not in self.relations
            and (":" in label or _are_more_than_slips(subtyped[label], subtyped[label]))
        ]

    def violations(self, sentence: Sentence) -> list[Violation]:
        """Return the sentence's breaches of the rules that are on. A blank cell breaks none."""
        found = []
        for number, word, other in _core.rules.violations(sentence, self.off):
            name, column, message = DESCRIPTIONS[number]
            found.append(Violation(word, COLUMNS[column], name, message, other))
        return found

    def report_unfollowed(self, consequence: str) -> None:
        """Warn of each rule that is off, unless all are, as for labels other than UD's."""
        for name, _, message in DESCRIPTIONS if len(self.off) < len(RULE_NAMES) else ():
            if name in self.off:
                log.warning(
                    "warning: the data often breaks UD's rule %s (%s), so %s. "
                    "UD's validator refuses such sentences.",
                    name,
                    message,
                    consequence,
                )


def are_ud_labels(tags: Iterable[str], relations: Iterable[str]) -> bool:
    """Return whether all of these are UD's tags and relations, with any subtypes."""
    return all(map(_core.rules.is_tag, tags)) and all(map(_core.rules.is_relation, relations))


def _label_counts(sentences: Iterable[Sentence], column: str) -> Counter[str]:
    counts = Counter(cell for sentence in sentences for cell in getattr(sentence, column))
    del counts[BLANK]
    return counts


def _closed_classes(
    sentences: Iterable[Sentence], is_private: Callable[[str], bool]
) -> tuple[ClosedClass, ClosedClass]:
    auxiliaries, copulas = [], []
    for sentence in sentences:
        columns = sentence.forms, sentence.lemmas, sentence.upos, sentence.deprels
        for form, lemma, tag, relation in zip(*columns, strict=True):
            is_copula = base_relation(relation) == "cop"
            if (tag != "AUX" and not is_copula) or is_private(form) or is_private(lemma):
                continue
            if tag == "AUX":
                auxiliaries.append((form, lemma))
            if is_copula:
                copulas.append((form, lemma))
    return ClosedClass.learn(auxiliaries), ClosedClass.learn(copulas)


def _are_more_than_slips(n_breaches: int, n_occasions: int) -> bool:
    return n_breaches >= TOLERATED_SLIPS + TOLERATED_SHARE * n_occasions


def _has_ud_labels(sentences: Sequence[Sentence]) -> bool:
    for column, is_ud in (("upos", _core.rules.is_tag), ("deprels", _core.rules.is_relation)):
        counts = _label_counts(sentences, column)
        n_foreign = sum(count for label, count in counts.items() if not is_ud(label))
        if _are_more_than_slips(n_foreign, counts.total()):
            return False
    return True


def _unfollowed(sentences: Iterable[Sentence]) -> list[str]:
    breaches, occasions = Counter[int](), [0] * len(RULE_NAMES)
    for sentence in sentences:
        breaches.update(number for number, _, _ in _core.rules.violations(sentence, ()))
        occasions = [*map(sum, zip(occasions, _core.rules.occasions(sentence), strict=True))]
    return [
        RULE_NAMES[number]
        for number, count in breaches.items()
        if _are_more_than_slips(count, occasions[number])
    ]
