"""This module collects the annotated forms with their lemmas, and lemmatizes a parse by them."""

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


def collect_inflections(
    sentences: Iterable[Sentence], *, reads_glosses: bool
) -> tuple[Inflection, ...]:
    """Return the words that have a lemma, counted and sorted, without any that is personal."""
    counts: Counter[tuple[str, str, str, str]] = Counter()
    for sentence in sentences:
        words = _words(sentence, reads_glosses), sentence.lemmas, personal_words(sentence)
        for word, lemma, is_hidden in zip(*words, strict=True):
            if lemma != BLANK and not (is_hidden or is_personal(lemma)):
                counts[*word, unicodedata.normalize("NFC", lemma)] += 1
    return tuple(Inflection(*word, counts[word]) for word in sorted(counts))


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


def _words(sentence: Sentence, reads_glosses: bool) -> Iterator[tuple[str, str, str]]:
    """Yield each word's form and UPOS, and the lexical part of its gloss."""
    glosses = word_glosses(sentence) if reads_glosses else [""] * len(sentence)
    meanings = [
        lexical_part(gloss.partition("|")[0]) if gloss and not is_personal_gloss(gloss) else ""
        for gloss in glosses
    ]
    return zip(lemma_forms(sentence.forms), sentence.upos, meanings, strict=True)
