"""An edit undoes the inflection at the start of a word. For the end, the word is reversed."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

WHOLE = -1  # as `Edit.repeated`: all of the stem is said twice
MAX_REPEATED = 4
_JOINERS = ("", "-", " ")  # between the halves of a reduplicated word


class Edit(NamedTuple):
    """An edit removes an affix, an infix and a repeated syllable, and then adds an affix."""

    old: str
    new: str
    infix: str = ""
    repeated: int = 0  # letters

    def stem(self, word: str) -> str:
        """Return what is left of a word before `new` is added, or "" if the edit does not fit."""
        if not word.startswith(self.old):
            return ""
        stem = word[len(self.old) :]
        if self.infix:
            at = stem.find(self.infix, 1)
            stem = stem[:at] + stem[at + len(self.infix) :] if at > 0 else ""
        if self.repeated:
            size = len(stem) // 2 if self.repeated == WHOLE else self.repeated
            for joiner in _JOINERS:
                if stem.startswith(stem[:size] + joiner + stem[:size]):
                    rest = stem[size + len(joiner) :]
                    return rest if self.repeated != WHOLE or len(rest) == size else ""
            return ""
        return stem


UNCHANGED = Edit("", "")


def shared_start(one: str, other: str) -> int:
    """Return with how many of the same letters two words begin."""
    differences = (
        at for at, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1]
    )
    return next(differences, min(len(one), len(other)))


def common_stem(form: str, lemma: str) -> tuple[int, int, int]:
    """Return where the longest shared stretch starts in each of two words, and its length."""
    if lemma in form:
        return form.find(lemma), 0, len(lemma)
    size = shared_start(form, lemma)
    if 2 * size > min(len(form), len(lemma)):
        return 0, 0, size
    return SequenceMatcher(None, form, lemma, autojunk=False).find_longest_match()


def inner_edits(word: str, stem: str) -> Iterator[Edit]:
    """Yield the simplest edit with an infix or reduplication that leaves `stem`, if one does."""
    n_extra = len(word) - len(stem)
    edits = []
    for n_old in range(n_extra):
        if word[n_old] != stem[0]:
            continue
        old = word[:n_old]
        edits.append(Edit(old, "", "", WHOLE))
        for repeated in range(min(n_extra - n_old, MAX_REPEATED) + 1):
            edits.append(Edit(old, "", "", repeated))
            if size := n_extra - n_old - repeated:
                starts = range(n_old + 1, len(word) - size)
                edits += [Edit(old, "", word[at : at + size], repeated) for at in starts]
    fitting = [edit for edit in edits if edit.stem(word) == stem]
    if fitting:
        yield min(fitting, key=lambda edit: len(edit.old + edit.infix))
