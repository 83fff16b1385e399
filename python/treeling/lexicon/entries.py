"""An entry is what a dictionary says about a form, and a sense is what a look-up returns."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from treeling.lexicon.word_classes import split_classes, to_upos

Match = Literal["form", "affixes", "stem"]

# `dog; hound` are two glosses, but `3SG;PST` is one.
_BETWEEN_GLOSSES = re.compile(r"\s*[;,]\s+|\s+;|;(?=[a-z])")
_FEATURE = re.compile(r"[A-Za-z][A-Za-z0-9]*(\[[a-z0-9]+\])?=\w+(,\w+)*")
_BETWEEN_FEATURES = re.compile(r"[|;\s]+|,\s*(?=[\w\[\]]+=)")


class Entry(NamedTuple):
    """An entry is one sense of one form. An affix has its hyphens, and a clitic its `=`."""

    form: str
    gloss: str = ""
    upos: str = ""
    lemma: str = ""
    feats: str = ""
    word_class: str = ""  # the dictionary's own name for the part of speech


@dataclass(frozen=True, slots=True)
class Sense:
    """A sense is one reading of a word. What the dictionary does not say is empty.

    `match` is `form` if the word is listed, `affixes` if its stem and all its affixes are, and
    `stem` if it only resembles a listed word, which is a guess.
    """

    gloss: str
    upos: str
    lemma: str
    feats: str
    word_class: str
    match: Match


def make_entries(
    form: str, gloss: str = "", word_class: str = "", lemma: str = "", feats: str = ""
) -> Iterator[Entry]:
    """Yield an entry for each word class and each gloss in fields as people write them."""
    form, gloss, word_class, lemma, feats = map(_tidy, (form, gloss, word_class, lemma, feats))
    if not form or not (gloss or word_class or lemma or feats):
        return
    glosses = [_one_word(part) for part in _BETWEEN_GLOSSES.split(gloss) if part] or [""]
    features = [part for part in _BETWEEN_FEATURES.split(re.sub(" ?= ?", "=", feats)) if part]
    labels = [part.upper() for part in features if not _FEATURE.fullmatch(part)]
    if labels:  # `PL` and the like are what glosses are made of
        glosses = [".".join(filter(None, [part, *labels])) for part in glosses]
    feats = _as_feats(filter(_FEATURE.fullmatch, features))
    for name in split_classes(word_class):
        for part in glosses:
            yield Entry(form, part, to_upos(name) or "", lemma, feats, name)


def _as_feats(features: Iterable[str]) -> str:
    """Return features as FEATS has them: capitalised, sorted, and with each name once."""
    values: dict[str, set[str]] = {}
    for feature in features:
        name, *own = (part[0].upper() + part[1:] for part in re.split("[=,]", feature))
        values.setdefault(name, set()).update(own)
    pairs = (f"{name}={','.join(sorted(own, key=str.lower))}" for name, own in values.items())
    return "|".join(sorted(pairs, key=str.lower))


def _tidy(field: str) -> str:
    text = unicodedata.normalize("NFC", " ".join(field.split()))
    return "" if text in ("_", "***") else text  # how CoNLL-U and Toolbox write a blank


def _one_word(gloss: str) -> str:
    """Return a gloss as interlinear text has it: `to go (on foot)` is `go`."""
    bare = re.sub(r"\s+\(.*?\)|^\(.*?\)\s+", "", gloss)
    return re.sub(r"[\s|]+", ".", re.sub(r"^to (?=[a-z])", "", bare).strip())
