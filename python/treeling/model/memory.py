"""A model's memory holds what it looks up: glosses, entries, lemmas and cues."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Self

from pydantic import Field

from treeling.corpus import BLANK, Sentence
from treeling.lemmatizer import Inflection
from treeling.lexicon import Lexicon
from treeling.lexicon.keys import form_key
from treeling.model.glosses import read_gloss, word_glosses
from treeling.model.inflections import inherit_inflections
from treeling.model.privacy.personal import is_personal, is_personal_gloss, personal_words
from treeling.recipes.settings import Strict

__all__ = ["GlossCounts", "Memory", "cell_cues", "glossed_words"]

# A label goes with a cue if this share of the cue's words have it.
MIN_TAG_SHARE = 0.2
MIN_FEATURE_SHARE = 0.9
# The network has learned the parts of glosses that are commoner than this, with their contexts.
MAX_GLOSS_CUE_COUNT = 30


class Memory(Strict):
    """A memory is sorted and holds nothing personal, from the moment that it is collected."""

    glosses: dict[str, str] = Field(default_factory=dict)  # each form's commonest
    dictionary: tuple[tuple[str, ...], ...] = ()  # the entries that training was given
    inflections: tuple[Inflection, ...] = ()  # for lemmas by analogy
    # The UPOS and the features that go with a filled cell, or with a gloss or a part of one.
    cues: dict[str, tuple[str, ...]] = Field(default_factory=dict)

    @classmethod
    def collect(
        cls, sentences: Sequence[Sentence], glosses: dict[str, str], lexicon: Lexicon | None
    ) -> Self:
        """Return the memory of training sentences, with these glosses and this dictionary."""
        cues = _cell_cues(sentences) | (_gloss_cues(sentences) if glosses else {})
        return cls(glosses=glosses, dictionary=_public_entries(lexicon), cues=cues)

    def lexicon(self) -> Lexicon:
        """Return the dictionary, ready for looking words up."""
        return Lexicon.from_json([*map(list, self.dictionary)])

    def without_glosses(self) -> Self:
        """Return the memory without the glosses of words. The dictionary keeps its own."""
        inflections = tuple(sorted({word._replace(gloss="") for word in self.inflections}))
        return self.model_copy(update={"glosses": {}, "inflections": inflections})

    def on_top_of(self, earlier: "Memory") -> Self:
        """Return this memory with what only the `earlier` one knows of words."""
        glosses = dict(sorted((earlier.glosses | self.glosses).items()))
        dictionary = _public_entries(earlier.lexicon() + self.lexicon())
        inflections = inherit_inflections(self.inflections, earlier.inflections)
        return self.model_copy(
            update={"glosses": glosses, "dictionary": dictionary, "inflections": inflections}
        )


class GlossCounts:
    """These are the counts of the glosses that each form has in some sentences."""

    def __init__(self, sentences: Iterable[Sentence]) -> None:
        self._by_form: dict[str, Counter[str]] = defaultdict(Counter)
        for sentence in sentences:
            for form, gloss in glossed_words(sentence):
                self._by_form[form][gloss] += 1

    def commonest(self) -> dict[str, str]:
        """Return each form's commonest gloss, in sorted order."""
        return {form: _commonest(self._by_form[form]) for form in sorted(self._by_form)}

    def elsewhere(self, sentence: Sentence, inherited: Mapping[str, str]) -> dict[str, str]:
        """Return the glosses that a counted sentence's forms would be remembered by without it."""
        own, remembered = GlossCounts([sentence])._by_form, {}
        for form in map(form_key, sentence.forms):
            if others := self._by_form.get(form, Counter()) - own[form]:
                remembered[form] = _commonest(others)
            elif form in inherited:
                remembered[form] = inherited[form]
        return remembered


def glossed_words(sentence: Sentence) -> Iterator[tuple[str, str]]:
    """Yield each glossed word's key and gloss, unless either is personal."""
    for form, gloss in zip(sentence.forms, _public_glosses(sentence), strict=True):
        if gloss:
            yield form_key(form), gloss


def _public_glosses(sentence: Sentence) -> list[str]:
    if not any(glosses := word_glosses(sentence)):
        return glosses
    words = zip(glosses, personal_words(sentence), strict=True)
    return ["" if is_hidden or is_personal_gloss(gloss) else gloss for gloss, is_hidden in words]


def _commonest(counts: Counter[str]) -> str:
    """Return the commonest. Ties go by the alphabet, so that the text's order leaves no trace."""
    return min(counts, key=lambda gloss: (-counts[gloss], gloss))


def _public_entries(lexicon: Lexicon | None) -> tuple[tuple[str, ...], ...]:
    public = [
        entry
        for entry in (lexicon.entries if lexicon else ())
        if not (is_personal(entry.form) or is_personal(entry.lemma))
        and not is_personal_gloss(entry.gloss)
    ]
    return tuple(map(tuple, Lexicon(public).to_json()))


def cell_cues(sentence: Sentence) -> list[list[str]]:
    """Return each word's filled LEMMA, XPOS and FEATS, as the keys of `Memory.cues`."""
    words = []
    cells = zip(sentence.lemmas, sentence.xpos, sentence.feats, strict=True)
    for lemma, xpos, feats in cells:
        cues = [f"feature {pair}" for pair in feats.split("|") if "=" in pair]
        if xpos != BLANK:
            cues.append(f"xpos {xpos}")
        if lemma != BLANK:
            cues.append(f"lemma {form_key(lemma)}")
        words.append(cues)
    return words


def _gloss_cues(sentences: Iterable[Sentence]) -> dict[str, tuple[str, ...]]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for sentence in sentences:
        for tag, gloss in zip(sentence.upos, _public_glosses(sentence), strict=True):
            for cue in read_gloss(gloss).features if gloss and tag != BLANK else ():
                counts[cue][tag] += 1
    return {
        cue: tuple(tag for tag in sorted(tags) if tags[tag] >= MIN_TAG_SHARE * tags.total())
        for cue, tags in sorted(counts.items())
        if tags.total() <= MAX_GLOSS_CUE_COUNT
    }


def _cell_cues(sentences: Iterable[Sentence]) -> dict[str, tuple[str, ...]]:
    totals: Counter[str] = Counter()
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for sentence in sentences:
        cells = sentence.upos, sentence.feats, sentence.lemmas, personal_words(sentence)
        for cues, tag, feats, lemma, is_hidden in zip(cell_cues(sentence), *cells, strict=True):
            if tag == BLANK or is_hidden or is_personal(lemma):
                continue
            pairs = [pair for pair in feats.split("|") if "=" in pair]
            totals.update(cues)
            for cue in cues:
                counts[cue].update([tag, *pairs] if cue.startswith("xpos ") else [tag])

    def goes_with(cue: str, label: str) -> bool:
        least = MIN_FEATURE_SHARE if "=" in label else MIN_TAG_SHARE
        return counts[cue][label] >= least * totals[cue]

    return {
        cue: tuple(label for label in sorted(counts[cue]) if goes_with(cue, label))
        for cue in sorted(counts)
    }
