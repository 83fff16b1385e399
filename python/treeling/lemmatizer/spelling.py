"""This module spells out a lemma: with or without its form's marks, and in which case."""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping
from math import log
from typing import NamedTuple

from treeling.lemmatizer.edits import shared_start
from treeling.lemmatizer.orthography import Orthography

# What becomes of a form's marks and of its case, before any word is counted.
_MARKS = {"kept": 0.6, "dropped": 0.3, "changed": 0.1}
_LOWERED = {"lower": 0.88, "capital": 0.1, "mixed": 0.02}
_UNCHANGED = {
    "lower": {"lower": 0.98, "capital": 0.01, "mixed": 0.01},
    "capital": {"lower": 0.1, "capital": 0.88, "mixed": 0.02},
    "mixed": {"lower": 0.1, "capital": 0.1, "mixed": 0.8},
}
_NAMES = ("PROPN", "X")
MIN_PROBABILITY = 0.03


class SpellingEvidence(NamedTuple):
    """This is what speaks for one way to spell a lemma."""

    marks: float = 0  # the log probability that they are kept, or that they are dropped
    case: float = 0
    is_known_otherwise: float = 0  # whether it is a known lemma with other marks or capitals


class Speller:
    """A speller counts, for each UPOS, what lemmas keep of their forms' marks and capitals."""

    def __init__(self, orthography: Orthography) -> None:
        self._orthography = orthography
        self._counts = Counter[tuple[str, str | None, str]]()
        self._likely: dict[tuple[str, str], dict[str, float]] = {}

    def add_case(self, form: str, lemma: str, upos: str) -> None:
        """Count the case of a lemma."""
        self._add(case_of(form), upos, case_of(lemma))

    def add_marks(self, bare: str, in_form: str, in_lemma: str, upos: str) -> None:
        """Count what became of the marks on a stem."""
        if in_form != bare:
            self._add("marks", upos, {in_form: "kept", bare: "dropped"}.get(in_lemma, "changed"))

    def spellings(
        self, form: str, upos: str, bare: str, marked: str
    ) -> Iterator[tuple[str, SpellingEvidence]]:
        """Yield the likely spellings of a lemma, given without its form's marks and with them."""
        by_marks = {bare: 0.0}
        if marked != bare:
            marks = self._outcomes("marks", upos, _MARKS)
            texts = {"kept": marked, "dropped": bare}
            by_marks = {texts[o]: score for o, score in marks.items() if o in texts} or {marked: 0}
        case = case_of(form)
        prior = _UNCHANGED[case] if upos in _NAMES or case == "lower" else _LOWERED
        for text, marks_score in by_marks.items():
            lemma = unicodedata.normalize("NFC", text)
            for outcome, score in self._outcomes(case, upos, prior).items():
                yield self._recased(lemma, form, outcome), SpellingEvidence(marks_score, score)

    def _add(self, kind: str, upos: str, outcome: str) -> None:
        self._counts[kind, upos, outcome] += 1
        if kind == "marks" or upos not in _NAMES:
            self._counts[kind, None, outcome] += 1

    def _outcomes(self, kind: str, upos: str, prior: Mapping[str, float]) -> dict[str, float]:
        """Return the log probabilities of the outcomes that are not negligible."""
        if (kind, upos) not in self._likely:
            shares = dict(prior)
            # Names keep their capitals even if no other word does.
            for tag in (upos,) if upos in _NAMES and kind != "marks" else (None, upos):
                total = sum(self._counts[kind, tag, outcome] for outcome in prior) + 1
                shares = {o: (self._counts[kind, tag, o] + p) / total for o, p in shares.items()}
            self._likely[kind, upos] = {o: log(p) for o, p in shares.items() if p > MIN_PROBABILITY}
        return self._likely[kind, upos]

    def _recased(self, lemma: str, form: str, case: str) -> str:
        if case == "lower":
            return lemma
        if case == "capital":
            return self._orthography.capitalize(lemma)
        if form.isupper():
            return "".join(map(self._orthography.capitalize, lemma))
        size = shared_start(self._orthography.lower(form), lemma)
        return form[:size] + lemma[size:]


def case_of(word: str) -> str:
    """Return `lower`, `capital` if only the first letter is one, or else `mixed`."""
    if word == word.lower():
        return "lower"
    return "capital" if word[1:] == word[1:].lower() else "mixed"
