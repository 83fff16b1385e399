"""This module reads interlinear glosses, such as `dog-PL.ERG`, as the model needs them."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from treeling.corpus import BLANK, Sentence
from treeling.model.leipzig import ABBREVIATIONS, ORDINARY_WORDS

__all__ = ["GLOSS_KINDS", "Gloss", "gloss_items", "read_gloss", "word_glosses"]

GLOSS_KINDS = ("gloss", "morpheme", "label")  # of spelling features
MAX_GLOSS_LETTERS = 200
MAX_MEANING_WORDS = 4
_GLOSS_ITEM = re.compile(r"(?:^|\|)M?Gloss=([^|]*)")
_UNKNOWN = re.compile(r"[_*?\s]*")  # FLEx and Toolbox write *** for a missing gloss
_MORPHEME_BREAK = re.compile(r"[-‐‑=~<>+|]+")
_LABEL_BREAK = re.compile(r"[\s.:;,_/\\()\[\]{}]+")
# Labels are often run together, as in `1sgS`, `goIPFV` and `PSTgo`.
_AROUND_DIGITS = re.compile(r"(?<=\d)(?=\D)|(?<=\D)(?=\d)")
_RUN_TOGETHER = re.compile(
    rf"{_AROUND_DIGITS.pattern}|(?<=[^\W\dA-Z])(?=[A-Z])|(?<=[A-Z]{{2}})(?=[a-z]{{2}})"
)
_PERSONS = ("1", "2", "3")
_PLURALS = {"pl", "plur", "nsg", "du", "dual", "p"}
_SINGULARS = {"sg", "sing", "s"}
# As subject, object and possessor.
_PRONOUNS = {
    "1": ("I", "me", "my"),
    "1 plural": ("we", "us", "our"),
    "2": ("you", "you", "your"),
    "2 plural": ("you", "you", "your"),
    "3": ("he", "him", "his"),
    "3 plural": ("they", "them", "their"),
}


class Gloss(NamedTuple):
    """This is what the model takes from a word's gloss."""

    meaning: str  # for the encoder to read in place of the word, or empty
    features: tuple[str, ...]  # like those of its spelling
    tags: tuple[str, ...]  # the UPOS that its grammatical labels suggest
    values: tuple[str, ...]  # the values of UD's features that they name, such as Plur


def word_glosses(sentence: Sentence) -> list[str]:
    """Return each word's `Gloss` and `MGloss`, joined by a bar, or an empty string."""
    if "Gloss=" not in str(sentence):
        return [""] * len(sentence)
    glosses, start = [*map(_gloss_in, sentence.misc)], 0
    for _, n_words, misc in sentence.tokens:
        words = slice(start, start := start + n_words)
        if n_words > 1 and not any(glosses[words]):
            glosses[words] = _shared_out(_gloss_in(misc), n_words)
    return [*map(_unless_placeholder, glosses, sentence.forms)]


def gloss_items(misc: str) -> list[str]:
    """Return the items of a cell of MISC that a model reads as glosses."""
    return [item for item in misc.split("|") if _GLOSS_ITEM.fullmatch(item)]


def _gloss_in(misc: str) -> str:
    found = (gloss for gloss in _GLOSS_ITEM.findall(misc) if not _UNKNOWN.fullmatch(gloss))
    return unicodedata.normalize("NFC", "|".join(dict.fromkeys(found)))[:MAX_GLOSS_LETTERS]


def _unless_placeholder(gloss: str, form: str) -> str:
    """Return the gloss, unless it is only marks, such as `-`, and its word is more than that."""
    if any(map(str.isalnum, gloss)):
        return gloss
    return "" if _UNKNOWN.fullmatch(gloss) or any(map(str.isalnum, form)) else gloss


def _shared_out(glosses: str, n_words: int) -> list[str]:
    """Return the glosses of a multiword token's words, if one of its own has a part for each."""
    for gloss, separator in product(glosses.split("|"), ("=", "-", BLANK, " ")):
        if len(parts := gloss.split(separator)) == n_words:
            return parts
    return [""] * n_words


@lru_cache(50_000)
def read_gloss(gloss: str) -> Gloss:
    """Return what a gloss says. Of several that are joined by bars, the first has the meaning."""
    morphemes = [each for each in _MORPHEME_BREAK.split(gloss) if each]
    labels = [label.lower() for morpheme in morphemes for label in _labels(morpheme)]
    features = [f"gloss {gloss.lower()}"]
    features += [f"morpheme {morpheme.lower()}" for morpheme in morphemes]
    features += [f"label {label}" for label in labels]

    words = next(filter(None, map(_lexical_words, gloss.split("|"))), [])
    lexical = {word.lower() for word in words}
    grammatical = [label for label in labels if label not in lexical]
    known = [ABBREVIATIONS[label] for label in grammatical if label in ABBREVIATIONS]
    values = [each.value for each in known] + [each for each in grammatical if each in _PERSONS]
    # The unknown morpheme of `***-PL` is likely the stem, so the word is no function word.
    if words or any(map(_UNKNOWN.fullmatch, morphemes)):
        meaning = " ".join(words[:MAX_MEANING_WORDS])
        tags = min((each for each in known if each.hosts), default=None)
        suggested = tags.hosts if tags else ()
    else:
        meaning, suggested = _function_word(grammatical)
    return Gloss(meaning, _distinct(features), suggested, _distinct(values))


def _labels(morpheme: str) -> Iterator[str]:
    for part in _LABEL_BREAK.split(morpheme):
        # `_RUN_TOGETHER` would take the È of `PÈRE` for a small letter.
        breaks = _AROUND_DIGITS if all(c.isupper() or c.isdigit() for c in part) else _RUN_TOGETHER
        yield from filter(None, breaks.split(part))


def _lexical_words(gloss: str) -> list[str]:
    """Return the words of a gloss that are in the gloss language, unlike abbreviations."""
    morphemes = [[*_labels(morpheme)] for morpheme in _MORPHEME_BREAK.split(gloss)]
    labels = [label for morpheme in morphemes for label in morpheme]
    if len(labels) == 1 and labels[0].lower() not in ABBREVIATIONS:
        return [labels[0].lower() if labels[0].isupper() and labels[0] != "I" else labels[0]]
    if words := [label for label in labels if _is_lexical(label)]:
        return words
    firsts = (morpheme[0] for morpheme in morphemes if morpheme)
    return [label for label in firsts if label in ORDINARY_WORDS][:1]


def _is_lexical(label: str) -> bool:
    if label.lower() in ABBREVIATIONS or not any(map(str.isalpha, label)):
        return False
    is_letter = len(label) == 1 and label.isascii()
    return label == "I" or not (is_letter or label.isupper())


def _function_word(labels: Sequence[str]) -> tuple[str, tuple[str, ...]]:
    """Return an English word for a gloss that has only grammatical labels, and its likely UPOS."""
    known = [ABBREVIATIONS[label] for label in labels if label in ABBREVIATIONS]
    if pronoun := _pronoun(labels):
        known.append(ABBREVIATIONS["person"]._replace(word=pronoun))
    best = min((each for each in known if each.word), key=lambda each: each.rank, default=None)
    if best is None or best.rank > ABBREVIATIONS["person"].rank:
        # A word of the gloss language may be in capitals, as in `HOUSE-LOC`.
        unknown = [each for each in labels if each not in ABBREVIATIONS and len(each) > 3]
        if unknown:
            return unknown[0], ()
    return (best.word, best.tags) if best else ("", ())


def _pronoun(labels: Sequence[str]) -> str:
    """Return the English pronoun of the person and number that the labels name, if they do."""
    present = set(labels)
    person = next((label for label in labels if label in _PERSONS), None)
    if not person or not present & {*_SINGULARS, *_PLURALS, "poss", "m", "f", "masc", "fem"}:
        return ""
    subject, oblique, possessor = _PRONOUNS[f"{person} plural" if present & _PLURALS else person]
    if present & {"poss", "pos", "gen"}:
        return possessor
    return oblique if present & {"acc", "obj", "o", "dat", "obl", "loc"} else subject


def _distinct(items: Sequence[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, items)))
