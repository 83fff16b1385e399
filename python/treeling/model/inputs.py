"""This module gathers all that is known of a word: its form, gloss, entry and filled cells."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from treeling.corpus import Sentence
from treeling.lexicon import Lexicon, Sense
from treeling.lexicon.keys import form_key
from treeling.lexicon.word_classes import to_upos
from treeling.model.glosses import read_gloss, word_glosses
from treeling.model.lemmas import lemma_forms
from treeling.model.memory import Memory, cell_cues
from treeling.recipes import Recipe
from treeling.translit import normalize

__all__ = ["WordInput", "WordReader"]

CACHED_WORDS = 50_000
MAX_SENSES = 2  # that the encoder reads
# What each source adds to the logits of the tags that it names. Chosen on dev.
ENTRY_LOGITS = {"form": 6.0, "affixes": 4.0, "stem": 1.5}
GLOSS_LOGIT = 3.0
GLOSS_CUE_LOGIT = 3.0  # shared among the parts of a gloss that the treebank has
CELL_LOGIT = 6.0


class WordInput(NamedTuple):
    """This is all that the model reads of one word."""

    form: str  # normalised
    lemma_form: str  # the form as lemma rules read it
    meaning: str = ""  # what the encoder reads in place of the form
    features: tuple[str, ...] = ()  # beside those of its spelling
    tag_logits: tuple[tuple[str, float], ...] = ()  # to be added to those of these UPOS
    given_feats: tuple[str, ...] = ()  # of FEATS: pairs, or values of any feature
    is_remembered: bool = False  # whether the meaning is only from the model's memory


class WordReader:
    """A word reader looks words up in a dictionary and in a model's memory.

    A word's own gloss comes first, then the dictionary's, and then the remembered one.
    """

    def __init__(self, memory: Memory, recipe: Recipe, lexicon: Lexicon | None = None) -> None:
        self.memory, self.reads_glosses = memory, recipe.glosses.read
        self._reading = recipe.encoder.reading
        self.lexicon = memory.lexicon() + (lexicon or Lexicon([]))
        self._word = lru_cache(CACHED_WORDS)(self._look_up)
        self._cued = lru_cache(CACHED_WORDS)(self._with_gloss_cues)

    def read(self, sentence: Sentence, *, keep: bool = False) -> list[WordInput]:
        """Return a sentence's inputs. With `keep`, its LEMMA, XPOS and FEATS count too."""
        words = [
            self._cued(word) if word.features and not word.is_remembered else word
            for word in self.read_to_learn(sentence)
        ]
        if keep:
            return [*map(self._with_cells, words, cell_cues(sentence))]
        return words

    def read_to_learn(self, sentence: Sentence) -> list[WordInput]:
        """Return the inputs without the memory's cues, which would give the answers away."""
        own = self._own_glosses(sentence)
        return self._read(sentence, own, self.memory.glosses, uses_entries=True)

    def read_unglossed(self, sentence: Sentence, remembered: Mapping[str, str]) -> list[WordInput]:
        """Return the inputs without the sentence's glosses or the dictionary, for training."""
        return self._read(sentence, [""] * len(sentence), remembered, uses_entries=False)

    def senses(self, sentence: Sentence) -> list[tuple[Sense, ...]]:
        """Return each word's senses in the dictionary, as far as its own gloss narrows them."""
        listed = map(self.lexicon.lookup, sentence.forms)
        return [*map(_meant_senses, listed, self._own_glosses(sentence))]

    def _own_glosses(self, sentence: Sentence) -> list[str]:
        return word_glosses(sentence) if self.reads_glosses else [""] * len(sentence)

    def _read(
        self,
        sentence: Sentence,
        glosses: Sequence[str],
        remembered: Mapping[str, str],
        *,
        uses_entries: bool,
    ) -> list[WordInput]:
        forms = sentence.forms
        words = zip(normalize(forms, self._reading), lemma_forms(forms), strict=True)
        if not (any(glosses) or remembered or self.lexicon):
            return [WordInput(form, lemma_form) for form, lemma_form in words]
        return [
            self._word(form, lemma_form, gloss, remembered.get(form_key(form), ""), uses_entries)
            for (form, lemma_form), gloss in zip(words, glosses, strict=True)
        ]

    def _look_up(
        self, form: str, lemma_form: str, gloss: str, remembered: str, uses_entries: bool
    ) -> WordInput:
        senses = _meant_senses(self.lexicon.lookup(form), gloss) if uses_entries else ()
        listed = [sense.gloss for sense in senses if sense.gloss]
        if gloss:
            glosses = [gloss]
        elif remembered and not (listed and senses[0].match == "form"):
            glosses = [remembered]
        else:
            glosses = listed
        word = WordInput(form, lemma_form, is_remembered=not gloss and glosses == [remembered])
        return _with_senses(_with_glosses(word, glosses), senses)

    def _with_gloss_cues(self, word: WordInput) -> WordInput:
        """Return the word with the tags that the parts of its gloss have in the treebank."""
        known = [*filter(None, map(self.memory.cues.get, word.features))]
        logits = word.tag_logits
        for tags in known:
            logits = _added(logits, tags, GLOSS_CUE_LOGIT / len(known))
        return word._replace(tag_logits=logits)

    def _with_cells(self, word: WordInput, cues: Sequence[str]) -> WordInput:
        """Return the word with what its filled cells go with in training or the dictionary."""
        for cue in cues:
            kind, _, text = cue.partition(" ")
            if labels := self.memory.cues.get(cue):
                tags = [label for label in labels if "=" not in label]
                logit = CELL_LOGIT / 2 if kind == "feature" else CELL_LOGIT
                word = word._replace(
                    tag_logits=_added(word.tag_logits, tags, logit),
                    given_feats=(*word.given_feats, *(label for label in labels if "=" in label)),
                )
            elif kind == "xpos" and (tag := to_upos(text)):
                word = word._replace(tag_logits=_added(word.tag_logits, [tag], CELL_LOGIT))
            if kind == "lemma" and text != form_key(word.form):
                # What is known of the lemma, as a word, holds for its forms but for inflection.
                lemma = self._word(text, text, "", self.memory.glosses.get(text, ""), True)
                word = word._replace(
                    meaning=word.meaning or lemma.meaning,
                    tag_logits=word.tag_logits or lemma.tag_logits,
                )
        return word


def _meant_senses(senses: tuple[Sense, ...], gloss: str) -> tuple[Sense, ...]:
    """Return the senses that have a gloss's meaning, or all of them if none has."""
    if not (gloss and senses):
        return senses
    meaning = read_gloss(gloss).meaning.casefold()
    return tuple(s for s in senses if read_gloss(s.gloss).meaning.casefold() == meaning) or senses


def _with_glosses(word: WordInput, glosses: Sequence[str]) -> WordInput:
    read = [*map(read_gloss, dict.fromkeys(glosses))][:MAX_SENSES]
    meaning = " ".join(dict.fromkeys(each.meaning for each in read if each.meaning))
    return word._replace(
        meaning=meaning if any(map(str.isalnum, word.form)) or meaning == "," else "",
        features=tuple(dict.fromkeys(feature for each in read for feature in each.features)),
        tag_logits=_added((), (tag for each in read for tag in each.tags), GLOSS_LOGIT),
        given_feats=tuple(value for each in read for value in each.values),
    )


def _with_senses(word: WordInput, senses: Sequence[Sense]) -> WordInput:
    if not senses:
        return word
    match = senses[0].match
    classes = dict.fromkeys(sense.upos or sense.word_class for sense in senses)
    tags = (tag for sense in senses for tag in (sense.upos, sense.word_class) if tag)
    pairs = (pair for sense in senses if sense.feats for pair in sense.feats.split("|"))
    return word._replace(
        features=(*word.features, *(f"entry {match} {name}" for name in classes if name)),
        tag_logits=_added(word.tag_logits, tags, ENTRY_LOGITS[match]),
        given_feats=(*word.given_feats, *pairs),
    )


def _added(
    logits: Iterable[tuple[str, float]], tags: Iterable[str], logit: float
) -> tuple[tuple[str, float], ...]:
    total: Counter[str] = Counter(dict(logits))
    total.update(dict.fromkeys(tags, logit))
    return tuple(total.items())
