"""This module defines what every interlinear format is read into."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from treeling.corpus import BLANK
from treeling.lexicon.keys import lexical_part
from treeling.lexicon.word_classes import to_upos

CACHED_WORDS = 50_000
BOUNDARIES = "-=~"  # of an affix, a clitic and a reduplicant
_EDGES = tuple(BOUNDARIES)
_BOUNDARY = re.compile(f"[{BOUNDARIES}]")
_ZERO_MORPHEME = re.compile(r"[∅Ø0ø]")


class Morpheme(NamedTuple):
    """A morpheme has its form as written, with an affix's hyphen, and its annotation."""

    form: str
    gloss: str = ""
    word_class: str = ""


class Word(NamedTuple):
    """A word has a form, unless only its morphemes are known, and its own annotation."""

    form: str
    morphemes: tuple[Morpheme, ...] = ()
    gloss: str = ""
    word_class: str = ""

    def joined(self, part: str) -> str:
        """Return the `form`, `gloss` or `word_class` of all morphemes, with their boundaries."""
        values = [getattr(morpheme, part) for morpheme in self.morphemes]
        if not any(values):
            return ""
        text = values[0] or BLANK
        for left, right, value in zip(self.morphemes, self.morphemes[1:], values[1:], strict=False):
            boundary = next((c for c in left.form[-1:] + right.form[:1] if c in "=~"), "-")
            text = f"{text.rstrip(BOUNDARIES)}{boundary}{value.lstrip(BOUNDARIES) or BLANK}"
        return text

    @property
    def spelling(self) -> str:
        """Return the form, or else the morphemes run together."""
        pieces = _BOUNDARY.split(segmentation := self.joined("form"))
        spoken = (piece for piece in pieces if not _ZERO_MORPHEME.fullmatch(piece))
        return self.form or "".join(spoken) or segmentation

    @property
    def stem_class(self) -> str:
        """Return the word's class, or else that of the morpheme which is most like a stem."""
        if self.word_class:
            return self.word_class
        pieces = [piece for morpheme in self.morphemes for piece in _pieces(morpheme)]
        if len(pieces) == 1:
            return pieces[0].word_class
        stems = [piece for piece in pieces if not _is_affix(piece)]
        lexical = (piece for piece in stems if lexical_part(piece.gloss))
        return next(lexical, stems[0] if stems else Morpheme("")).word_class


@dataclass
class Utterance:
    """An utterance is a sentence as its source has it. It may lack its text or its words."""

    place: str  # how a message points to it
    text: str = ""
    words: list[Word] = field(default_factory=list)
    reference: str = ""
    comments: list[tuple[str, str]] = field(default_factory=list)
    unaligned: list[tuple[str, str]] = field(default_factory=list)  # lines, by their names
    title: str | None = None  # set where a new text begins


class Document(NamedTuple):
    """A document has a file's utterances, and an account of how they were found."""

    utterances: list[Utterance]
    account: str


def hyphen_groups(forms: Sequence[str]) -> list[list[int]]:
    """Return the indexes of the morphemes in each word, as their hyphens join them."""
    groups: list[list[int]] = []
    for index, form in enumerate(forms):
        if index and (form.startswith(_EDGES) or forms[index - 1].endswith(_EDGES)):
            groups[-1].append(index)
        else:
            groups.append([index])
    return groups


def count_boundaries(text: str) -> int:
    """Return the number of boundaries between morphemes inside a text."""
    return len(_BOUNDARY.findall(text.strip(BOUNDARIES)))


def _pieces(morpheme: Morpheme) -> list[Morpheme]:
    """Return the parts of what is really several morphemes, such as `dog-s` of class `n-sfx`."""
    counts = {count_boundaries(value) for value in morpheme if value}
    if len(counts) != 1 or 0 in counts:
        return [morpheme]
    forms, glosses, classes = (_BOUNDARY.split(value.strip(BOUNDARIES)) for value in morpheme)
    blanks = [""] * len(forms)
    return [*map(Morpheme, forms, glosses + blanks, classes + blanks)]


def _is_affix(morpheme: Morpheme) -> bool:
    if morpheme.word_class and to_upos(morpheme.word_class) == "":
        return True
    return any(value != value.strip(BOUNDARIES) for value in morpheme)
