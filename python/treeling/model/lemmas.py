"""Lemmas are predicted as edit rules, which carry over to words that were never seen."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from typing import Literal, NamedTuple

from treeling.translit import normalize

__all__ = ["COPY", "NO_RULE", "LemmaRule", "RuleIndex", "find_rule", "lemma_forms"]

Casing = Literal["lower", "keep", "capital"]
CASINGS: dict[Casing, Callable[[str], str]] = {
    "lower": str.lower,
    "keep": str,
    "capital": str.capitalize,
}
_BETWEEN_JOINERS = re.compile("[^\u200c\u200d]+")


class LemmaRule(NamedTuple):
    """A lemma rule recases a form, and then swaps its prefix and its suffix."""

    casing: Casing
    old_prefix: str
    new_prefix: str
    old_suffix: str
    new_suffix: str
    has_stem: bool

    def apply(self, form: str) -> str:
        """Return the lemma of a form that the rule fits: never empty, and valid in CoNLL-U."""
        cased = CASINGS[self.casing](form)
        stem = cased.removeprefix(self.old_prefix).removesuffix(self.old_suffix)
        lemma = " ".join((self.new_prefix + stem + self.new_suffix).split())
        return unicodedata.normalize("NFC", lemma) or " ".join(form.split()) or "_"


COPY = LemmaRule("keep", "", "", "", "", has_stem=True)
NO_RULE = COPY._replace(has_stem=False)  # fits no form


def lemma_forms(forms: Sequence[str]) -> list[str]:
    """Return the forms as rules read them: normalised, but with the joiners that lemmas keep."""
    normalized = normalize(forms)
    for at, form in enumerate(forms):
        if normalized[at] != form:
            normalized[at] = _BETWEEN_JOINERS.sub(lambda part: normalize([part[0]])[0], form)
    return normalized


@lru_cache(50_000)
def find_rule(form: str, lemma: str) -> LemmaRule:
    """Return the rule from the form to the lemma that keeps the longest common stem."""
    matches = {
        casing: SequenceMatcher(None, recase(form), lemma, autojunk=False).find_longest_match()
        for casing, recase in CASINGS.items()
    }
    casing = max(matches, key=lambda casing: matches[casing].size)
    cased = CASINGS[casing](form)
    in_form, in_lemma, size = matches[casing]
    return LemmaRule(
        casing,
        old_prefix=cased[:in_form],
        new_prefix=lemma[:in_lemma],
        old_suffix=cased[in_form + size :],
        new_suffix=lemma[in_lemma + size :],
        has_stem=size > 0,
    )


class RuleIndex:
    """This index finds the rules that fit a form, by the form's endings."""

    def __init__(self, rules: Sequence[LemmaRule]) -> None:
        self._by_ending: dict[tuple[Casing, str], list[tuple[int, str, bool]]] = {}
        for number, rule in enumerate(rules):
            alike = self._by_ending.setdefault((rule.casing, rule.old_suffix), [])
            alike.append((number, rule.old_prefix, rule.has_stem))
        self._longest = max((len(rule.old_suffix) for rule in rules), default=0)

    def fitting(self, form: str) -> list[int]:
        """Return the positions, among the indexed rules, of those that fit the form."""
        numbers: list[int] = []
        for casing, recase in CASINGS.items():
            cased = recase(form)
            for cut in range(max(len(cased) - self._longest, 0), len(cased) + 1):
                for number, prefix, has_stem in self._by_ending.get((casing, cased[cut:]), ()):
                    # A rule that found no stem names a whole word, and fits that word alone.
                    if cased.startswith(prefix, 0, cut) and has_stem == (cut > len(prefix)):
                        numbers.append(number)
        return numbers
