"""A lexicon holds the entries of dictionaries, and finds the senses of a word."""

from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from typing import Self

from treeling._util.files import Paths, as_list
from treeling.lexicon.affixes import AffixAnalyzer
from treeling.lexicon.entries import Entry, Sense
from treeling.lexicon.keys import BOUNDARIES, form_key
from treeling.lexicon.reading import read_entries
from treeling.lexicon.stems import StemIndex

CACHED_FORMS = 100_000
# Longer tokens are only looked up whole, as an analysis takes the square of their length.
MAX_ANALYZED_LETTERS = 64


class Lexicon:
    """A lexicon is a set of entries, sorted by form. A form's senses keep their order."""

    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self.entries = tuple(sorted(dict.fromkeys(entries), key=lambda entry: entry.form))
        self._by_key: dict[str, list[Entry]] = {}
        for entry in self.entries:
            self._by_key.setdefault(form_key(entry.form), []).append(entry)
        self._cached_senses = lru_cache(CACHED_FORMS)(self._senses)

    @classmethod
    def load(cls, paths: Paths) -> Self:
        """Return the lexicon of LIFT files, Toolbox dictionaries and CSV or TSV tables."""
        return cls(entry for path in as_list(paths) for entry in read_entries(path))

    @classmethod
    def from_json(cls, rows: Iterable[Sequence[str]]) -> Self:
        """Return the lexicon that `to_json` described."""
        return cls(Entry(*row) for row in rows)

    def to_json(self) -> list[list[str]]:
        """Return the entries as lists of strings."""
        return [list(entry) for entry in self.entries]

    def lookup(self, form: str) -> tuple[Sense, ...]:
        """Return a word's senses, the likeliest first.

        They are those of the listed form, or else of its stem with its affixes, or else of a
        listed word that it resembles.
        """
        return self._cached_senses(form) if self.entries else ()

    def _senses(self, form: str) -> tuple[Sense, ...]:
        key = form_key(form)
        if listed := self._listed(form, key):
            senses = [
                Sense(e.gloss, e.upos, e.lemma, e.feats, e.word_class, "form") for e in listed
            ]
        elif len(key) <= MAX_ANALYZED_LETTERS:
            senses = self._analyzer.senses(key) or self._stems.senses(key)
        else:
            senses = []
        return tuple(dict.fromkeys(senses))

    def _listed(self, form: str, key: str) -> list[Entry]:
        """Return a form's entries, and first those that are capitalised as it is."""
        bare = key.strip(BOUNDARIES) or key
        # Turkic I is the capital of ı, and a clitic may be written as a word.
        for spelling in (key, form_key(form.replace("I", "ı")), f"={bare}", f"{bare}=", bare):
            if entries := self._by_key.get(spelling):
                return sorted(entries, key=lambda e: e.form[:1].isupper() != form[:1].isupper())
        return []

    @cached_property
    def _analyzer(self) -> AffixAnalyzer:
        return AffixAnalyzer(self._by_key)

    @cached_property
    def _stems(self) -> StemIndex:
        return StemIndex(self._by_key)

    def __add__(self, newer: "Lexicon") -> "Lexicon":
        """Return the entries of both. Where both list a form, those of `newer` replace ours."""
        kept = (e for key, old in self._by_key.items() if key not in newer._by_key for e in old)
        return Lexicon([*kept, *newer.entries])

    def __len__(self) -> int:
        return len(self.entries)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Lexicon) and self.entries == other.entries

    def __hash__(self) -> int:
        return hash(self.entries)

    def __reduce__(self) -> tuple[type[Self], tuple[tuple[Entry, ...]]]:
        return type(self), (self.entries,)
