"""This module collects the annotated forms with their lemmas, and lemmatizes a parse by them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from treeling.corpus import BLANK, Sentence
from treeling.lemmatizer import Inflection, Lemmatizer
from treeling.lexicon import Lexicon
from treeling.lexicon.keys import BOUNDARIES, lexical_part
from treeling.model.glosses import word_glosses
from treeling.model.lemmas import lemma_forms
from treeling.model.privacy.personal import is_personal, is_personal_gloss, personal_words

__all__ = ["collect_inflections", "inherit_inflections", "make_lemmatizer", "with_lemmas"]

# A starting model is taken to be of the same language if it knows this share of the new words.
MIN_KNOWN_SHARE = 0.2
_SEGMENTATION = re.compile(r"(?:^|\|)MSeg=([^|]+)")
_BOUNDARY = re.compile(f"[{BOUNDARIES}]+")


def collect_inflections(
    sentences: Iterable[Sentence], *, reads_glosses: bool
) -> tuple[Inflection, ...]:
    """Return the words that have a lemma, counted and sorted, without any that is personal."""
    counts: Counter[Inflection] = Counter()
    for sentence in sentences:
        words = _words(sentence, reads_glosses), sentence.lemmas, personal_words(sentence)
        for (form, upos, gloss, stem), written, is_hidden in zip(*words, strict=True):
            lemma = unicodedata.normalize("NFC", written)
            if lemma != BLANK and not (is_hidden or is_personal(lemma) or is_personal(stem)):
                counts[Inflection(form, upos, gloss, lemma, 0, stem)] += 1
    return tuple(sorted(word._replace(frequency=count) for word, count in counts.items()))


def inherit_inflections(
    new: Sequence[Inflection], earlier: Sequence[Inflection]
) -> tuple[Inflection, ...]:
    """Return the new inflections, and the other forms of an earlier model of the language."""
    known = {word.form for word in earlier}
    words = [word for word in new if any(map(str.isalpha, word.form))]
    n_known = sum(word.frequency for word in words if word.form in known)
    if n_known <= MIN_KNOWN_SHARE * sum(word.frequency for word in words):
        return tuple(new)
    replaced = {(word.form, word.upos) for word in new}
    return tuple(sorted([*new, *(w for w in earlier if (w.form, w.upos) not in replaced)]))


def make_lemmatizer(inflections: Sequence[Inflection], lexicon: Lexicon) -> Lemmatizer | None:
    """Return a lemmatizer that also knows a dictionary's lemmas, or None without inflections."""
    if not inflections:
        return None
    listed = (
        Inflection(entry.form, entry.upos, lexical_part(entry.gloss), entry.lemma, 0)
        for entry in lexicon.entries
        if entry.lemma and entry.lemma == entry.lemma.strip(BOUNDARIES)
    )
    return Lemmatizer(inflections, listed)


def with_lemmas(
    parsed: Sentence, lemmatizer: Lemmatizer, *, reads_glosses: bool
) -> tuple[Sentence, list[float]]:
    """Return a tagged sentence with its blank lemmas filled, and each word's log odds."""
    choices = [lemmatizer.lemmatize(*word) for word in _words(parsed, reads_glosses)]
    pairs = zip(parsed.lemmas, choices, strict=True)
    lemmas = [choice.lemma if given == BLANK else given for given, choice in pairs]
    return parsed.annotated(lemmas=lemmas, keep_graph=True), [choice.logit for choice in choices]


def _words(sentence: Sentence, reads_glosses: bool) -> Iterator[tuple[str, str, str, str]]:
    """Yield each word's form and UPOS, the lexical part of its gloss, and its stem."""
    meanings = stems = [""] * len(sentence)
    if reads_glosses and any(glosses := word_glosses(sentence)):
        meanings = [
            "" if is_personal_gloss(gloss) else lexical_part(gloss.partition("|")[0])
            for gloss in glosses
        ]
        stems = [*map(_stem, sentence.misc, glosses)]
    return zip(lemma_forms(sentence.forms), sentence.upos, meanings, stems, strict=True)


def _stem(misc: str, glosses: str) -> str:
    """Return the morphemes of `MSeg` from the first to the last that has a lexical gloss."""
    if found := _SEGMENTATION.search(misc):
        morphemes = _BOUNDARY.split(found[1])
        for gloss in glosses.split("|"):
            parts = _BOUNDARY.split(gloss)
            lexical = [at for at, part in enumerate(parts) if lexical_part(part)]
            if lexical and len(parts) == len(morphemes):
                return unicodedata.normalize(
                    "NFC", "".join(morphemes[lexical[0] : lexical[-1] + 1])
                )
    return ""
