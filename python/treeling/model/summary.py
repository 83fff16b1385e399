"""This module records what a model and its ancestors have learned from, and how it scored."""

import base64
from collections.abc import Iterable
from functools import cached_property
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import ConfigDict, Field, RootModel

from treeling._util.hashes import fingerprint
from treeling.corpus import Sentence
from treeling.rawtext.keys import sentence_key, text_key
from treeling.recipes.settings import Strict

STARTER_CREDIT = (
    "It derives from Treeling's starter model, which is under "
    "[CC BY-SA 4.0](https://creativecommons.org/licenses/by-sa/4.0/) and learned from the work of "
    "[Universal Dependencies](https://universaldependencies.org) contributors."
)


class SentenceSet(RootModel[str]):
    """A sentence set holds the sorted 32-bit fingerprints of sentences, in Base64.

    It answers whether it holds a given sentence, and keeps neither text nor order.
    """

    model_config = ConfigDict(frozen=True)
    root: str = ""

    @classmethod
    def of_fingerprints(cls, fingerprints: Iterable[int]) -> Self:
        """Return the set of the sentences that have these fingerprints."""
        numbers = np.array(sorted({number % 2**32 for number in fingerprints}), "<u4")
        return cls(base64.b64encode(numbers.tobytes()).decode())

    @classmethod
    def of(cls, sentences: Iterable[Sentence]) -> Self:
        """Return the set of these sentences, known both by their words and by their text."""
        return cls.of_fingerprints(
            number for sentence in sentences for number in _fingerprints(sentence)
        )

    @cached_property
    def numbers(self) -> NDArray[np.uint32]:
        """Return the fingerprints, in ascending order."""
        return np.frombuffer(base64.b64decode(self.root), "<u4")

    def __or__(self, other: "SentenceSet") -> Self:
        return self.of_fingerprints([*self.numbers.tolist(), *other.numbers.tolist()])

    def __contains__(self, sentence: Sentence) -> bool:
        wanted = np.array([number % 2**32 for number in _fingerprints(sentence)], "<u4")
        left, right = (self.numbers.searchsorted(wanted, side) for side in ("left", "right"))
        return bool((left < right).any())


def _fingerprints(sentence: Sentence) -> set[int]:
    return {fingerprint(key) for key in {sentence_key(sentence), text_key(sentence)}}


class TreebankSize(Strict):
    """A treebank size gives the name and the counts of one training treebank."""

    name: str
    sentences: int
    words: int
    drafts: int = 0  # how many of the sentences were untouched machine output


class Ancestor(Strict):
    """An ancestor is a model that this one started from or was distilled from, at any remove."""

    role: Literal["start", "teacher"]
    treebanks: tuple[TreebankSize, ...]


class TrainingSummary(Strict):
    """A training summary says what a model has seen, and how it scored.

    The model card shows it, and later scores use it to leave the model's own data out.
    """

    treebanks: tuple[TreebankSize, ...] = ()
    raw_words: int = 0
    scores: dict[str, dict[str, float]] = Field(default_factory=dict)  # by data, and by metric
    # The rest is inherited.
    ancestors: tuple[Ancestor, ...] = ()  # the nearest first
    has_starter_credit: bool = False
    learned: SentenceSet = SentenceSet()  # the annotated sentences that were trained on
    held_out: SentenceSet = SentenceSet()  # those that were only scored

    @property
    def began_as_starter(self) -> bool:
        """Return whether the weights, and not only the labels, come from the starter model."""
        return self.has_starter_credit and all(each.role == "start" for each in self.ancestors)

    def descending_from(self, parent: "TrainingSummary", role: Literal["start", "teacher"]) -> Self:
        """Return this summary with all that a child inherits from `parent`."""
        ancestors = (Ancestor(role=role, treebanks=parent.treebanks), *parent.ancestors)
        inherited = {
            "ancestors": (*self.ancestors, *ancestors),
            "has_starter_credit": self.has_starter_credit or parent.has_starter_credit,
            "learned": self.learned | parent.learned,
            "held_out": self.held_out | parent.held_out,
        }
        return self.model_copy(update=inherited)

    def is_annotated(self, sentence: Sentence) -> bool:
        """Return whether the model or an ancestor was trained or scored on this sentence."""
        return sentence in self.learned or sentence in self.held_out
