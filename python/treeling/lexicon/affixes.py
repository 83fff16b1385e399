"""This module analyses a word as one of a dictionary's stems with some of its affixes."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from treeling.lexicon.entries import Entry, Sense
from treeling.lexicon.keys import BOUNDARIES, lexical_part
from treeling.lexicon.word_classes import to_upos

OPEN_CLASSES = ("NOUN", "PROPN", "VERB", "ADJ", "ADV")
_CIRCUMFIX = re.compile(r"([^-\s.…]+)-?(?:-\s*-|\s*(?:\.\.\.|…)\s*)-?([^-\s.…]+)")

Morpheme = Sequence[Entry]  # the senses of one spelling


class _Analysis(NamedTuple):
    prefixes: tuple[Morpheme, ...]
    stem: Morpheme
    suffixes: tuple[Morpheme, ...]
    stem_length: int

    @property
    def cost(self) -> tuple[int, int]:
        """Fewer affixes are better, and then a longer stem."""
        return len(self.prefixes) + len(self.suffixes), -self.stem_length


class AffixAnalyzer:
    """This analyzer knows the stems, prefixes, suffixes, infixes and circumfixes of a lexicon."""

    def __init__(self, entries: Mapping[str, Morpheme]) -> None:
        self._stems: dict[str, list[Entry]] = {}
        self._prefixes: dict[str, list[Entry]] = {}
        self._suffixes: dict[str, list[Entry]] = {}
        self._infixes: dict[str, list[Entry]] = {}
        self._circumfixes: list[tuple[str, str, Morpheme]] = []
        kinds = {(0, 1): self._prefixes, (1, 0): self._suffixes, (1, 1): self._infixes}
        for key, senses in entries.items():
            bare = key.strip(BOUNDARIES)
            if parts := _CIRCUMFIX.fullmatch(key):
                self._circumfixes.append((parts[1], parts[2], senses))
            elif bare == key:
                self._stems.setdefault(bare, []).extend(senses)
            elif bare:
                affixes = kinds[key[0] in BOUNDARIES, key[-1] in BOUNDARIES]
                for entry in senses:
                    # Dictionaries also put hyphens on stems that never stand alone.
                    is_stem = entry.upos in OPEN_CLASSES and len(lexical_part(entry.gloss)) > 1
                    if is_stem:
                        self._stems.setdefault(bare, []).append(entry)
                    if not is_stem or len(entry.gloss) <= len("erg"):
                        affixes.setdefault(bare, []).append(entry)

    def senses(self, key: str) -> list[Sense]:
        """Return the senses of the best analysis that accounts for the whole word, if any does."""
        analyses = list(self._analyses(key))
        for before, after, circumfix in self._circumfixes:
            if key.startswith(before) and key.endswith(after):
                inner = self._analyses(key[len(before) : -len(after)])
                analyses += [a._replace(prefixes=(circumfix, *a.prefixes)) for a in inner]
        if not analyses:
            return []
        best = min(analyses, key=lambda analysis: analysis.cost)
        affixes = (*best.prefixes, *best.suffixes)

        def n_agreeing(stem: Entry) -> int:
            return sum(any(_agrees(entry, stem) for entry in affix) for affix in affixes)

        return [_composed(best, stem) for stem in sorted(best.stem, key=n_agreeing, reverse=True)]

    def _analyses(self, key: str) -> Iterator[_Analysis]:
        ends = _chains(key, self._suffixes, from_end=True)
        for start, prefixes in _chains(key, self._prefixes, from_end=False).items():
            for cut, suffixes in ends.items():
                stem = key[start : len(key) - cut]
                if stem in self._stems and (len(stem) > 1 or not stem.isascii()):
                    yield _Analysis(prefixes, self._stems[stem], suffixes, len(stem))
                for infix, senses in self._infixes.items():
                    rest = stem[:1] + stem[1:].replace(infix, "", 1)
                    if rest != stem and rest in self._stems:
                        yield _Analysis((*prefixes, senses), self._stems[rest], suffixes, len(rest))


def _chains(
    key: str, affixes: Mapping[str, Morpheme], *, from_end: bool
) -> dict[int, tuple[Morpheme, ...]]:
    """Return the fewest affixes that cover each number of letters at one end of a word."""
    chains: dict[int, tuple[Morpheme, ...]] = {0: ()}
    for size in range(1, len(key) if affixes else 0):
        options = []
        for done, chain in chains.items():
            part = key[len(key) - size : len(key) - done] if from_end else key[done:size]
            if part in affixes:
                options.append((affixes[part], *chain) if from_end else (*chain, affixes[part]))
            elif part in ("-", "=") and chain:  # a text may write the boundary
                options.append(chain)
        if options:
            chains[size] = min(options, key=len)
    return chains


def _agrees(affix: Entry, stem: Entry) -> bool:
    return bool(stem.upos) and stem.upos in (affix.upos, to_upos(affix.word_class))


def _composed(analysis: _Analysis, stem: Entry) -> Sense:
    """Return a stem's sense, with the glosses and features of the affixes' fitting senses."""
    prefixes, suffixes = (
        [max(affix, key=lambda entry: _agrees(entry, stem)) for affix in affixes]
        for affixes in (analysis.prefixes, analysis.suffixes)
    )
    upos, word_class = stem.upos, stem.word_class
    for affix in (*reversed(prefixes), *suffixes):
        if affix.upos in OPEN_CLASSES and "=" not in affix.form and not _agrees(affix, stem):
            upos, word_class = affix.upos, affix.word_class
    glosses = (entry.gloss.strip(BOUNDARIES) for entry in (*prefixes, stem, *suffixes))
    pairs = (pair for entry in (stem, *prefixes, *suffixes) for pair in entry.feats.split("|"))
    features = {pair.partition("=")[0]: pair for pair in pairs if pair}
    return Sense(
        gloss="-".join(filter(None, glosses)),
        upos=upos,
        lemma=stem.lemma or stem.form.strip(BOUNDARIES),
        feats="|".join(sorted(features.values(), key=str.lower)),
        word_class=word_class,
        match="affixes",
    )
