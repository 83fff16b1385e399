"""This module guesses which listed word an unlisted one is a form of, by the letters they share."""

from collections.abc import Iterator, Mapping, Sequence

from treeling.lexicon.affixes import OPEN_CLASSES
from treeling.lexicon.entries import Entry, Sense
from treeling.lexicon.keys import BOUNDARIES, form_key, lexical_part, without_accents

MIN_STEM_LETTERS = 4
# So many letters at the start and at the end of a listed form may be affixes.
MAX_PREFIX_LETTERS = 2
MAX_SUFFIX_LETTERS = 3
# A stem is at least this share of the word that is looked up.
MIN_STEM_SHARE = 0.4


class StemIndex:
    """This index holds the stretches of listed forms that belong to one word only."""

    def __init__(self, entries: Mapping[str, Sequence[Entry]]) -> None:
        # For each stem: how many letters were cut off to get it, and the word's sense.
        self._stems: dict[str, tuple[int, Sense | None]] = {}
        for key, senses in entries.items():
            entry = senses[0]
            gloss = lexical_part(entry.gloss)
            if entry.upos not in ("", *OPEN_CLASSES) or (entry.gloss and not gloss):
                continue
            sense = Sense(gloss, entry.upos, entry.lemma, "", entry.word_class, "stem")
            for spelling in dict.fromkeys([key, form_key(entry.lemma)]):
                for n_cut, stem in _stems(without_accents(spelling).strip(BOUNDARIES)):
                    self._add(stem, n_cut, sense)

    def _add(self, stem: str, n_cut: int, sense: Sense) -> None:
        fewest_cut, other = self._stems.setdefault(stem, (n_cut, sense))
        if other and _word(other) == _word(sense):
            self._stems[stem] = (min(n_cut, fewest_cut), other)
        elif n_cut == 0:
            self._stems[stem] = (0, sense)
        elif fewest_cut:
            self._stems[stem] = (min(n_cut, fewest_cut), None)

    def senses(self, key: str) -> list[Sense]:
        """Return the sense of the listed word that shares the longest stem, if there is one."""
        word = without_accents(key)
        shortest = max(MIN_STEM_LETTERS - 1, MIN_STEM_SHARE * len(word))
        for size in range(len(word), 0, -1):
            if size < shortest:
                break
            stretches = (word[start : start + size] for start in range(len(word) - size + 1))
            found = [self._stems[stretch] for stretch in stretches if stretch in self._stems]
            if found:
                _, sense = min(found, key=lambda pair: pair[0])
                return [sense] if sense else []
        return []


def _word(sense: Sense) -> str:
    return sense.gloss or sense.lemma or sense.upos


def _stems(form: str) -> Iterator[tuple[int, str]]:
    """Yield what is left of a form without each possible prefix and suffix."""
    if len(form) == MIN_STEM_LETTERS - 1:
        yield 0, form
    for start in range(MAX_PREFIX_LETTERS + 1):
        for cut in range(MAX_SUFFIX_LETTERS + 1):
            if len(form) - start - cut >= MIN_STEM_LETTERS:
                yield start + cut, form[start : len(form) - cut]
