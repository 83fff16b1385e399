"""Which of UD's rules a treebank follows, and where a sentence breaks them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

from treeling import _core
from treeling.corpus import BLANK, Sentence
from treeling.recipes.settings import Column, Strict

__all__ = ["RULE_NAMES", "Rules", "Violation"]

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


class Violation(NamedTuple):
    """A violation is the breach of a rule at a word. Words are numbered from 0."""

    word: int
    column: Column
    rule: str  # the official validator's name for it
    message: str
    other: int | None  # a second word that is involved, other than the head


class Rules(Strict):
    """The rules of one treebank. By default they are all of UD's, up to the validator's level 3."""

    off: tuple[str, ...] = ()

    @classmethod
    def learn(cls, sentences: Sequence[Sentence], *, is_ud: bool = True) -> Self:
        """Return the rules that these sentences follow, allowing for slips."""
        is_ud = is_ud and _has_ud_labels(sentences)
        return cls(off=tuple(sorted(_unfollowed(sentences) if is_ud else RULE_NAMES)))

    def violations(self, sentence: Sentence) -> list[Violation]:
        """Return the sentence's breaches of the rules that are on. A blank cell breaks none."""
        found = []
        for number, word, other in _core.rules.violations(sentence, self.off):
            name, column, message = DESCRIPTIONS[number]
            found.append(Violation(word, COLUMNS[column], name, message, other))
        return found


def _are_more_than_slips(n_breaches: int, n_occasions: int) -> bool:
    return n_breaches >= TOLERATED_SLIPS + TOLERATED_SHARE * n_occasions


def _has_ud_labels(sentences: Sequence[Sentence]) -> bool:
    for column, is_ud in (("upos", _core.rules.is_tag), ("deprels", _core.rules.is_relation)):
        counts = Counter(cell for sentence in sentences for cell in getattr(sentence, column))
        del counts[BLANK]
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
