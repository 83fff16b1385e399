"""The lemmatizer chooses among the candidates by a log-linear model, the same for all languages."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from math import exp, log
from operator import mul
from typing import NamedTuple

from treeling.lemmatizer.candidates import FEATURES, CandidateGenerator, Inflection
from treeling.lemmatizer.weights import WEIGHTS
from treeling.translit import LATEST_READING, normalize

CACHED_WORDS = 100_000
# A longer token is its own lemma. Comparing two words takes the square of their length.
MAX_LETTERS = 100
# How much a word's stem counts beside its form, where its segmentation is given. Chosen on dev.
STEM_WEIGHT = 0.6
# About so often an annotated form keeps its lemma, and a new form's is among the candidates.
_REPEATS, _IS_CANDIDATE = 0.985, 0.92
# The more that candidates compete, the likelier it is that none is right. Chosen on dev.
_DOUBT = 1.6
_ADDRESS = re.compile(r"://|^www\.|^[@#]\w|@[\w-]+\.\w")
_WEIGHTS = tuple(WEIGHTS[name] for name in FEATURES)


class Choice(NamedTuple):
    """A choice is a lemma, with the uncalibrated log odds that it is right."""

    lemma: str
    logit: float


class Lemmatizer:
    """A lemmatizer needs no training: all that it knows of a language is the inflections."""

    def __init__(
        self, inflections: Sequence[Inflection], listed: Iterable[Inflection] = ()
    ) -> None:
        """A dictionary's entries are `listed`. They add to the lemmas that a new word may have."""
        self._inflections = [*inflections, *listed]
        self._annotated: dict[tuple[str, str, str], Counter[str]] = defaultdict(Counter)
        forms = normalize([word.form for word in inflections], LATEST_READING)
        for form, word in zip(forms, inflections, strict=True):
            for gloss in {word.gloss, ""}:
                self._annotated[form, word.upos, gloss][word.lemma] += word.frequency
        self.lemmatize = lru_cache(CACHED_WORDS)(self._choose)
        """Return the choice for a form with its UPOS, and any gloss (its lexical part) and stem."""

    def is_annotated(self, form: str, upos: str) -> bool:
        """Return whether the treebank gives this form a lemma under this UPOS."""
        return bool(self._annotated_lemmas(form, upos, ""))

    def _annotated_lemmas(self, form: str, upos: str, gloss: str) -> Counter[str] | None:
        [read] = normalize([form], LATEST_READING)  # so `k'o` is the annotated `kʼo`
        return self._annotated.get((read, upos, gloss)) or self._annotated.get((read, upos, ""))

    @cached_property
    def _by_forms(self) -> CandidateGenerator:
        return _generator(self._inflections)

    @cached_property
    def _by_stems(self) -> CandidateGenerator | None:
        """The generator that reads stems as if they were forms, if any word was segmented."""
        segmented = [word._replace(form=word.stem) for word in self._inflections if word.stem]
        listed = [word for word in self._inflections if not word.frequency]
        return _generator(segmented + listed) if segmented else None

    def _choose(self, form: str, upos: str, gloss: str = "", stem: str = "") -> Choice:
        if seen := self._annotated_lemmas(form, upos, gloss):
            [(lemma, count)] = seen.most_common(1)
            return _choice(lemma, _REPEATS * count / seen.total())
        if len(form) > MAX_LETTERS or not any(map(str.isalpha, form)) or _ADDRESS.search(form):
            return _choice(form, _REPEATS)
        shares = _shares(self._by_forms, form, upos, gloss)
        if 0 < len(stem) <= MAX_LETTERS and self._by_stems:
            by_stem = _shares(self._by_stems, stem, upos, gloss)
            shares = {
                lemma: STEM_WEIGHT * by_stem.get(lemma, 0)
                + (1 - STEM_WEIGHT) * shares.get(lemma, 0)
                for lemma in shares | by_stem
            }
        best = max(shares, key=shares.__getitem__, default=None)
        if best is None:
            return _choice(form, 1 - _IS_CANDIDATE)
        return _choice(best, _IS_CANDIDATE * shares[best] ** _DOUBT)


def _generator(words: Iterable[Inflection]) -> CandidateGenerator:
    return CandidateGenerator([w for w in words if len(w.form + w.lemma) <= 2 * MAX_LETTERS])


def _shares(generator: CandidateGenerator, form: str, upos: str, gloss: str) -> dict[str, float]:
    """Return each candidate's probability among them all."""
    odds: dict[str, float] = {}
    for lemma, features in generator.candidates(form, upos, gloss):
        odds[lemma] = odds.get(lemma, 0) + exp(sum(map(mul, _WEIGHTS, features)))
    total = sum(odds.values())
    return {lemma: own / total for lemma, own in odds.items()}


def _choice(lemma: str, probability: float) -> Choice:
    return Choice(" ".join(lemma.split()) or "_", log(probability / (1 - probability)))
