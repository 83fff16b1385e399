"""From a parser's analyses of one language to artificial trees."""

from collections.abc import Callable, Iterable, Iterator
from typing import Literal, NamedTuple, TypeAlias

from treeling import bigram
from treeling.corpus import Sentence
from treeling.parser import Analysis

Method: TypeAlias = Literal["self", "unsup", "anchored"]
Unit: TypeAlias = Literal["word", "lemma", "suffix", "tag"]

SUFFIX_LETTERS = 2
UNITS: dict[Unit, Callable[[Sentence], list[str]]] = {
    "word": lambda sentence: sentence.forms,
    "lemma": lambda sentence: [
        form if lemma == "_" else lemma
        for form, lemma in zip(sentence.forms, sentence.lemmas, strict=True)
    ],
    "suffix": lambda sentence: [
        f"{tag} {form[-SUFFIX_LETTERS:]}"
        for form, tag in zip(sentence.forms, sentence.upos, strict=True)
    ],
    "tag": lambda sentence: sentence.upos,
}


class Anchor(NamedTuple):
    """How `anchored` holds the bigram model to the parser."""

    unit: Unit = "tag"  # what stands for a word
    strength: float = 2  # the power of the parser's probabilities
    smoothing: float = 10
    iterations: int = 3


def learn_trees(analyses: Iterable[Analysis], anchor: Anchor | None) -> Iterator[list[int]]:
    """The bigram model's heads for each sentence. With no anchor, it is the paper's model."""
    if anchor is None:
        return iter(bigram.fit(analysis.sentence for analysis in analyses).trees())
    examples = (
        bigram.Example(
            UNITS[anchor.unit](sentence),
            sentence.heads,
            None if arcs is None else arcs**anchor.strength,
        )
        for sentence, arcs in analyses
    )
    fit = bigram.fit(
        examples, iterations=anchor.iterations, smoothing=anchor.smoothing, leave_one_out=True
    )
    return iter(fit.trees())


def agreement(sentence: Sentence, heads: list[int]) -> float:
    """The share of heads that two trees have in common, drawn to a half if the words are few."""
    same = sum(ours == theirs for ours, theirs in zip(sentence.heads, heads, strict=True))
    return (same + 1) / (len(heads) + 2)
