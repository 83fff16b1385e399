"""A closed class is the short list of words that a treebank uses as auxiliaries, or as copulas."""

import math
from collections import Counter
from collections.abc import Iterable
from difflib import get_close_matches
from typing import Self

from pydantic import Field

from treeling.corpus import BLANK
from treeling.recipes.settings import Strict

__all__ = ["ClosedClass"]

# How alike a word must be to a known form to count as another form of its lemma, from 0 to 1.
MIN_LIKENESS = 0.4
MAX_LETTERS = 30


class ClosedClass(Strict):
    """A class lists its members, and says how complete the list seems. By default it is open."""

    # By form, in lower case. They are blank where the treebank has none.
    lemmas: dict[str, str] = Field(default_factory=dict)
    surprise: float = 0  # the negative log probability that the next member is a new word
    inflects: bool = False  # whether a new form is likelier to have a known lemma than a new one

    @classmethod
    def learn(cls, words: Iterable[tuple[str, str]]) -> Self:
        """Return the class of these forms and lemmas.

        As in Good-Turing estimation, what was seen just once stands for what is not yet seen.
        """
        pairs = Counter((form.lower(), lemma) for form, lemma in words)
        members = Counter(form if lemma == BLANK else lemma for form, lemma in pairs.elements())
        n_new_members = sum(count == 1 for count in members.values())
        n_new_forms = sum(count == 1 for count in pairs.values())
        by_rarity = sorted(pairs, key=lambda pair: (pair[1] != BLANK, pairs[pair], pair))
        return cls(
            lemmas=dict(sorted(dict(by_rarity).items())),
            surprise=round(math.log((pairs.total() + 1) / (n_new_members + 1)), 2),
            inflects=n_new_forms > 2 * n_new_members,
        )

    def lemma(self, form: str) -> str | None:
        """Return the lemma of the member that a word seems to be, or None if it is like none."""
        form = form.lower()
        if form in self.lemmas:
            return self.lemmas[form]
        if not self.inflects or len(form) > MAX_LETTERS:
            return None
        closest = get_close_matches(form, self.lemmas, 1, MIN_LIKENESS)
        return self.lemmas[closest[0]] if closest else None
