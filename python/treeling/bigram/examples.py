"""This module converts sentences, in any of their forms, to a corpus of the Rust core."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from treeling import _core
from treeling.corpus import Sentence
from treeling.errors import InputError

__all__ = ["AnySentence", "Example", "as_corpus"]


class Example(NamedTuple):
    """An example is a sentence's words, with what a parser made of them."""

    words: Sequence[str]
    heads: Sequence[int | None] | None = None
    """The tree to start from. `None` stands for one unknown head, or for all."""
    arc_weights: ArrayLike | None = None
    """Factors of the model's arc probabilities: `[n+1, n+1]`, `[dependent, head]`, ROOT at 0."""
    origin: str | None = None
    """What error messages call the sentence, in place of its number."""


AnySentence: TypeAlias = Example | Sentence | Sequence[str]


def as_corpus(
    sentences: Iterable[AnySentence], table: _core.bigram.Table | None
) -> _core.bigram.Corpus:
    """Return the sentences as a corpus, with words numbered by `table`, or afresh without one."""
    corpus = _core.bigram.Corpus(table)
    for index, sentence in enumerate(sentences):
        if isinstance(sentence, Sentence):
            sentence = Example(sentence.forms, sentence.heads)
        words, heads, weights, origin = (
            sentence if isinstance(sentence, Example) else Example(sentence)
        )
        name = origin or f"sentence {index}"
        try:
            if isinstance(words, str):
                raise InputError("it is a string. Give a list of words.")
            weights = None if weights is None else np.require(weights, np.float32, ["C", "A"])
            corpus.add(name, words, heads, weights)
        except (ValueError, TypeError, OverflowError) as error:
            raise InputError(f"{name}: {error}") from None
    return corpus
