"""The forms in which sentences can be given, and their way into the core."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from treeling import _core
from treeling.corpus import Sentence
from treeling.errors import InputError


class Example(NamedTuple):
    """A sentence, with what a parser made of it."""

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
    """Words are numbered by `table`, or afresh without one."""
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
