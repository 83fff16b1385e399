"""This module defines the sentence, its columns, and small questions about it."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Literal, TypeAlias

from treeling import _core

if TYPE_CHECKING:
    from conllu import TokenList

__all__ = [
    "BLANK",
    "COLUMN_NAMES",
    "MAX_WORDS",
    "Labels",
    "Sentence",
    "SentenceLike",
    "base_relation",
    "dependents",
    "from_words",
    "scored_relation",
    "text_of",
    "visible_length",
    "visible_text",
]

Sentence: TypeAlias = _core.conllu.Sentence
SentenceLike: TypeAlias = "Sentence | TokenList"
Labels: TypeAlias = Literal["ud", "own"]
"""Whose tags, features and relations a treebank uses: UD's, or any others."""

MAX_WORDS = _core.conllu.MAX_WORDS
"""The most words in a sentence that is trained on or parsed."""

BLANK = "_"
COLUMN_NAMES = {
    "lemmas": "LEMMA",
    "upos": "UPOS",
    "xpos": "XPOS",
    "feats": "FEATS",
    "heads": "HEAD",
    "deprels": "DEPREL",
}
_TEXT = re.compile(r"^#[ \t]*text[ \t]*= *(.+)$", re.MULTILINE)


def from_words(words: Sequence[str], sent_id: str | int) -> Sentence:
    """Return a sentence of exactly these words."""
    return _core.conllu.from_words(words, str(sent_id))


def text_of(sentence: Sentence) -> str | None:
    """Return the value of the sentence's `# text` comment, if it has one."""
    return match[1] if (match := _TEXT.search(sentence.comments)) else None


def base_relation(relation: str) -> str:
    """Return a relation without its subtype."""
    return relation.partition(":")[0]


def scored_relation(relation: str, labels: Labels) -> str:
    """Return what counts of a relation: all of it, or for UD's the part before the subtype."""
    return base_relation(relation) if labels == "ud" else relation


def dependents(heads: Iterable[int | None]) -> dict[int | None, list[int]]:
    """Return the indexes of each head's dependents, by the head's ID."""
    found: dict[int | None, list[int]] = {}
    for word, head in enumerate(heads):
        found.setdefault(head, []).append(word)
    return found


def visible_text(text: str) -> str:
    """Return the visible characters in NFD, which stay the same when text is cut into tokens."""
    decomposed = unicodedata.normalize("NFD", text).replace(" ", "")
    return decomposed if decomposed.isprintable() else "".join(filter(str.isprintable, decomposed))


def visible_length(text: str) -> int:
    """Return the number of characters in `visible_text`."""
    return len(visible_text(text))
