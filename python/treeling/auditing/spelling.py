"""This module finds labels, features and lemmas that are rare near-copies of common ones."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from treeling.auditing.evidence import Evidence, Place, Rival
from treeling.auditing.patterns import feature_values
from treeling.corpus import BLANK, Sentence
from treeling.recipes.settings import Column
from treeling.rules import are_ud_labels

__all__ = ["MAX_LETTERS", "MAX_REPEATS", "Inventory", "add_misspellings", "are_near"]

# Shorter ones, such as the values 1 and 2, are all near each other; longer ones are not typed.
MIN_LETTERS, MAX_LETTERS = 3, 60
# Someone may make the same slip a few times.
MAX_REPEATS = 3


class Inventory:
    """An inventory counts some strings, and finds those that are one slip of the hand apart."""

    def __init__(self, strings: Iterable[str]) -> None:
        self.counts = Counter(each for each in strings if each != BLANK)
        self._by_key: defaultdict[str, list[str]] = defaultdict(list)
        for string in self.counts:
            for key in _keys(string):
                self._by_key[key].append(string)

    def nearest(self, string: str) -> str | None:
        """Return the commonest other string that differs by case, a letter or a swap of two."""
        near = {other for key in _keys(string) for other in self._by_key.get(key, ())} - {string}
        return max(sorted(near), key=self.counts.__getitem__, default=None)


def are_near(first: str, second: str) -> bool:
    """Return whether two strings are at most one slip of the hand apart."""
    return abs(len(first) - len(second)) <= 1 and not _keys(first).isdisjoint(_keys(second))


def _keys(string: str) -> set[str]:
    """Return the string in lower case, whole and without each letter. Near-copies share one."""
    lower = string.lower()
    if not MIN_LETTERS <= len(lower) <= MAX_LETTERS:
        return {lower}
    return {lower, *(lower[:at] + lower[at + 1 :] for at in range(len(lower)))}


def add_misspellings(sentences: Sequence[Sentence], evidence: defaultdict[Place, Evidence]) -> None:
    """Add the evidence that a label, a feature or a lemma is misspelt."""
    columns: tuple[Column, ...] = ("upos", "deprels", "lemmas")
    for column in columns:
        inventory = Inventory(cell for each in sentences for cell in getattr(each, column))
        for place, cell in _cells(sentences, column):
            _add_near_copy(evidence[place], "near-copy", inventory, cell)
    _add_features(sentences, evidence)


def _cells(sentences: Sequence[Sentence], column: Column) -> Iterator[tuple[Place, str]]:
    for number, sentence in enumerate(sentences):
        for word, cell in enumerate(getattr(sentence, column)):
            if cell != BLANK:
                yield Place(number, word, column), cell


def _add_near_copy(
    evidence: Evidence, name: str, inventory: Inventory, string: str, ending: str = ""
) -> None:
    """Add a feature if the string is rare, and near another. `ending` completes the rival."""
    count = inventory.counts[string]
    if count == 1:
        evidence.add(f"{name}: unique", 1)
    nearest = inventory.nearest(string) if count <= MAX_REPEATS else None
    if not nearest or _differ_in_ud(string, nearest):
        return
    if (n_nearest := inventory.counts[nearest]) >= count:
        reason = f"{string} occurs {_times(count)}, and {nearest} {_times(n_nearest)}"
        evidence.add(name, 1 / count, Rival(nearest + ending, reason))
        evidence.add(f"{name}: ratio", math.log(n_nearest / count))


def _differ_in_ud(first: str, second: str) -> bool:
    """Return whether UD itself has both labels, as it has ADJ and ADV, or obj and iobj.

    Other schemes borrow them in another case or as parts, as in SUD's comp:obj and comp:obl.
    """
    parts = zip(*(re.split("[:@]", label.lower()) for label in (first, second)), strict=False)
    pair = next((each for each in parts if each[0] != each[1]), None)
    return bool(pair and (are_ud_labels(map(str.upper, pair), ()) or are_ud_labels((), pair)))


def _times(count: int) -> str:
    return "once" if count == 1 else f"{count} times"


def _add_features(sentences: Sequence[Sentence], evidence: defaultdict[Place, Evidence]) -> None:
    found = [
        (place._replace(feature=name), pair)
        for place, feats in _cells(sentences, "feats")
        for name, pair in feature_values(feats).items()
    ]
    names, pairs = Inventory(place.feature for place, _ in found), Inventory(p for _, p in found)
    for place, pair in found:
        value = pair.removeprefix(place.feature)
        _add_near_copy(evidence[place], "near-copy of a name", names, place.feature, value)
        if not value[1:].isdigit():
            _add_near_copy(evidence[place], "near-copy", pairs, pair)
