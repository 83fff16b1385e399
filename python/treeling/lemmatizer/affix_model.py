"""This module models the letters of affixes, so that a new chain of known ones can be removed."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from math import log

from treeling.lemmatizer.edits import Edit

MAX_AFFIX_LETTERS = 10
# The search for a longer affix ends when its letters are this much likelier in any word.
MIN_LOG_ODDS = -4
_EDGE = ""  # before an affix's first letter, and after its last


class AffixModel:
    """This is a bigram model of the letters that edits remove, for each UPOS."""

    def __init__(self) -> None:
        self._next: dict[tuple[str | None, str | None], Counter[str]] = defaultdict(Counter)
        self._added: dict[tuple[str | None, str | None], Counter[str]] = defaultdict(Counter)
        self._letters = Counter[str]()  # of whole words
        self._log_odds: dict[tuple[str, str, str], float] = {}

    def add(self, word: str, upos: str, edit: Edit) -> None:
        """Count one word, with the edit that it takes."""
        self._letters.update(word)
        for previous, letter in zip([_EDGE, *edit.old], [*edit.old, _EDGE], strict=True):
            for context in ((None, previous), (upos, previous)):
                self._next[context][letter] += 1
            if previous:
                self._next[None, None][letter] += 1
        if edit.old:
            for context in ((upos, None), (upos, edit.old[-1])):
                self._added[context][edit.new] += 1

    def cuts(self, word: str, upos: str) -> Iterator[float]:
        """Yield the log odds that a word's affix has no letter, then one, and so on."""
        total, previous = 0.0, _EDGE
        for letter in word[: MAX_AFFIX_LETTERS + 1]:
            yield total + self._step(upos, previous, _EDGE)
            total += self._step(upos, previous, letter)
            if total < MIN_LOG_ODDS:
                return
            previous = letter

    def replacement(self, affix: str, upos: str) -> str:
        """Return what usually takes the place of affixes that meet their stem as this one does."""
        added = self._added.get((upos, affix[-1])) or self._added.get((upos, None))
        return max(added, key=added.__getitem__) if added else ""

    def _step(self, upos: str, previous: str, letter: str) -> float:
        """Return how much likelier a letter is at this point of an affix than anywhere, in logs."""
        if (key := (upos, previous, letter)) not in self._log_odds:
            anywhere = (self._letters[letter] + 1) / (self._letters.total() + 30) if letter else 1
            share = 0.5 * anywhere
            for context in ((None, None), (None, previous), (upos, previous)):
                if counts := self._next.get(context):
                    share = (counts[letter] + len(counts) * share) / (counts.total() + len(counts))
            self._log_odds[key] = log(share / anywhere)
        return self._log_odds[key]
