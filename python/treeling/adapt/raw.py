"""This module reads raw text as a stream of words."""

import hashlib
from array import array
from collections import Counter
from collections.abc import Iterable
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from treeling import corpus
from treeling._util.files import Paths, as_list, display_name
from treeling._util.hashes import digest
from treeling.corpus import Sentence
from treeling.errors import InputError
from treeling.model.privacy.personal import personal_words
from treeling.rawtext.filtering import FilterStats, SentenceFilter
from treeling.translit import LATEST_READING, normalize

MIN_WORDS = 1000
MAX_CORPUS_WORDS = 200_000_000
HELD_OUT_EVERY = 20


class RawText(NamedTuple):
    """A raw text is a stream of word indices, split into a training and a held-out part."""

    words: list[str]  # each distinct word, as models see it
    train: NDArray[np.uint32]  # the text, as indices into `words`
    held_out: NDArray[np.uint32]
    personal: Counter[int]  # how often a word is part of a long number or an address, in `train`

    def counts(self) -> NDArray[np.int64]:
        """Return how often each word is in the training part."""
        return np.bincount(self.train, minlength=len(self.words))

    def digest(self) -> str:
        """Return a hash of the words and of both parts."""
        parts = (hashlib.sha256(part.data).hexdigest() for part in (self.train, self.held_out))
        return digest([*self.words, *parts])


def read_raw(
    paths: Paths, exclude: Iterable[Sentence] = (), reading: int = LATEST_READING
) -> RawText:
    """Return the text of files or folders, without repeated sentences or those in `exclude`."""
    numbers: dict[str, int] = {}
    train, held_out = array("I"), array("I")
    personal: Counter[int] = Counter()
    stats, n_kept = FilterStats(), 0
    names = ", ".join(map(display_name, as_list(paths)))
    rules = corpus.Segmenter.untrained(v1=reading == 1)
    sentence_filter = SentenceFilter(exclude, max_words=corpus.MAX_WORDS, segmenter=rules)
    usable = sentence_filter.sentences(paths, stats)
    for n_kept, sentence in enumerate(usable, 1):
        part = train if n_kept % HELD_OUT_EVERY else held_out
        words = normalize(sentence.forms, reading)
        part.extend(numbers.setdefault(word, len(numbers)) for word in words)
        if part is train:
            personal.update(compress(train[-len(sentence) :], personal_words(sentence)))
        if len(train) > MAX_CORPUS_WORDS:
            raise InputError(
                f"{names}: has over {MAX_CORPUS_WORDS:,} words, the limit. Give a sample."
            )
    stats.report(names)
    if len(train) + len(held_out) < MIN_WORDS or not held_out:
        raise InputError(
            f"{names}: too little raw text: {len(train) + len(held_out)} words in {n_kept} "
            f"different sentences. Give at least {MIN_WORDS} words in {HELD_OUT_EVERY} sentences, "
            "and better a hundred times as many."
        )
    return RawText(list(numbers), np.asarray(train), np.asarray(held_out), personal)
