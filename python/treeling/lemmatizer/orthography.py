"""This module learns how a language lower-cases, and which marks its lemmas drop or add."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from treeling.lemmatizer.edits import common_stem

# A mark is variable if forms and lemmas disagree on it so often.
MIN_DISAGREEMENT = 0.1
_APOSTROPHES = "'’‘ʼʻꞌ`´"


class Spelling(NamedTuple):
    """A spelling is a word in NFD, taken apart into letters."""

    bare: str  # in lower case, and without variable marks
    marked: Sequence[str]  # each letter of `bare` with its variable marks

    def with_marks(self, stem: str) -> str:
        """Return some of the bare letters, in their order, with their marks."""
        if (at := self.bare.find(stem)) >= 0:
            return "".join(self.marked[at : at + len(stem)])
        letters = zip(self.bare, self.marked, strict=True)
        return "".join(next(marked for bare, marked in letters if bare == kept) for kept in stem)


class Orthography:
    """An orthography is learned from pairs of a form and its lemma."""

    def __init__(self, pairs: Sequence[tuple[str, str]]) -> None:
        self._has_dotless_i = _has_dotless_i(pairs)
        used = Counter(c for form, _ in pairs if form[1:] for c in form if c in _APOSTROPHES)
        own = max(used, key=used.__getitem__, default=None)
        self._apostrophes = {ord(c): own for c in _APOSTROPHES if own and c not in used}
        seen, changed = Counter[str](), Counter[str]()
        for pair in pairs:
            form, lemma = (_spelling(self.lower(word), lambda *_: True) for word in pair)
            in_form, in_lemma, size = common_stem(form.bare, lemma.bare)
            for at in range(size):
                old, new = form.marked[in_form + at], lemma.marked[in_lemma + at]
                if len(old) + len(new) > 2:
                    seen.update(filter(_is_mark, {*old, *new}))
                    changed.update({*old} ^ {*new})
        self._is_variable = {mark: changed[mark] > MIN_DISAGREEMENT * n for mark, n in seen.items()}
        self._drops_new_marks = changed.total() > seen.total() / 2

    def lower(self, word: str) -> str:
        """Return a word in lower case. `İ` is `i`, and in Turkic spellings `I` is `ı`."""
        return (word.replace("I", "ı") if self._has_dotless_i else word).replace("İ", "i").lower()

    def capitalize(self, word: str) -> str:
        """Return a word with a capital as its first letter."""
        first = "İ" if self._has_dotless_i and word[:1] == "i" else word[:1].title()
        return first + word[1:]

    def spell(self, word: str) -> Spelling:
        """Return a word's letters, in lower case and with the treebank's apostrophe."""
        return _spelling(self.lower(word).translate(self._apostrophes), self._varies)

    def _varies(self, letter: str, mark: str) -> bool:
        if mark in self._is_variable:
            return self._is_variable[mark]
        # A new mark that makes another letter, as in й, is no accent.
        is_accent = len(unicodedata.normalize("NFC", letter + mark)) > 1
        return self._drops_new_marks and is_accent and unicodedata.combining(mark) > 0


@cache
def _is_mark(character: str) -> bool:
    """Return whether a character is a combining mark, or a sign such as ˈ or a raised tone."""
    return unicodedata.category(character) in ("Mn", "Lm", "Sk", "No")


def _spelling(word: str, varies: Callable[[str, str], bool]) -> Spelling:
    word = unicodedata.normalize("NFD", word)
    if not any(map(_is_mark, word)):
        return Spelling(word, word)
    bare, leading = "", ""
    marked: list[str] = []
    for character in word:
        if not (_is_mark(character) and varies(bare[-1:], character)):
            bare += character
            marked.append(leading + character)
            leading = ""
        elif marked:
            marked[-1] += character
        else:
            leading += character
    return Spelling(bare, marked) if bare else Spelling(word, word)


def _has_dotless_i(pairs: Sequence[tuple[str, str]]) -> bool:
    """Return whether `I` is the capital of `ı`: by the lemmas, or else by the alphabet."""
    lowered = Counter(lemma[0] for form, lemma in pairs if form[0] == "I")
    if lowered["i"] != lowered["ı"]:
        return lowered["ı"] > lowered["i"]
    return sum("ı" in form or "İ" in form for form, _ in pairs) > len(pairs) / 100
