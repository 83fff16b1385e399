"""From a parser's analyses of one language to artificial trees."""

import heapq
from collections.abc import Callable, Iterable, Iterator
from typing import Literal, NamedTuple, TypeAlias

from treeling import bigram, corpus
from treeling._util.batching import chunked
from treeling.corpus import Sentence
from treeling.corpus.drafts import ARTIFICIAL, with_draft_mark
from treeling.parser import CHUNK_WORDS, Parser, ParseResult
from treeling.rawtext.keys import sample_key

Method: TypeAlias = Literal["self", "unsup", "anchored"]
Unit: TypeAlias = Literal["word", "lemma", "suffix", "tag"]
Redrawn: TypeAlias = tuple[Sentence, list[int]]  # as parsed, and the bigram model's heads

SUFFIX_LETTERS = 2
# `anchored` holds a weight for every possible arc, so it learns anew after this many.
ANCHORED_ARCS = 20_000_000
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
    strength: float = 3  # the power of the parser's probabilities
    smoothing: float = 10
    iterations: int = 2
    candidates: int = 3  # draw this many times the sample, and keep those most agreed on


class PseudoLabeller(NamedTuple):
    parser: Parser
    method: Method
    wanted: int  # sentences; 0 for all
    seed: int = 0
    anchor: Anchor = Anchor()

    def worth_parsing(self, sentences: Iterable[Sentence]) -> Iterable[Sentence]:
        """`self` learns nothing from those outside its sample."""
        if self.method == "self" and self.wanted:
            return heapq.nsmallest(self.wanted, sentences, self._sample_key)
        return sentences

    def trees(self, results: Callable[[], Iterable[ParseResult]]) -> Iterable[Sentence]:
        """`results` is called twice, so that they need not fit in memory."""
        parsed = (result.sentence for result in results())
        if self.method == "self":
            return self.worth_parsing(parsed)
        pairs: Iterable[Redrawn] = zip(parsed, self.heads(results()), strict=True)
        if self.wanted:
            drawn = self.wanted * (self.anchor.candidates if self.method == "anchored" else 1)
            pairs = heapq.nsmallest(drawn, pairs, lambda pair: self._sample_key(pair[0]))
            if len(pairs) > self.wanted:
                pairs = heapq.nlargest(self.wanted, pairs, _agreement)
        if self.method == "unsup":
            return (bigram.with_heads(*pair) for pair in pairs)
        return self._relabelled(pairs)

    def heads(self, results: Iterable[ParseResult]) -> Iterator[list[int]]:
        """Each sentence's tree by this method."""
        if self.method == "self":
            yield from ([head or 0 for head in sentence.heads] for sentence, *_ in results)
        elif self.method == "unsup":
            yield from bigram.fit((sentence for sentence, *_ in results), quiet=True).trees()
        else:
            for part in chunked(results, ANCHORED_ARCS, lambda one: (len(one[0]) + 1) ** 2):
                yield from self._anchored_heads(part)

    def _anchored_heads(self, results: list[ParseResult]) -> list[list[int]]:
        unit, strength, smoothing, iterations, _ = self.anchor
        examples = (
            bigram.Example(UNITS[unit](s), s.heads, None if arcs is None else arcs**strength)
            for s, arcs, *_ in results
        )
        return bigram.fit(
            examples, iterations=iterations, smoothing=smoothing, leave_one_out=True, quiet=True
        ).trees()

    def _relabelled(self, pairs: Iterable[Redrawn]) -> Iterator[Sentence]:
        """The parser names the relations of each tree that is not its own."""
        for chunk in chunked(pairs, CHUNK_WORDS, lambda pair: len(pair[0])):
            changed = [bigram.with_heads(s, heads) for s, heads in chunk if heads != s.heads]
            named = iter(self.parser.relabel(changed))
            yield from (s if heads == s.heads else next(named) for s, heads in chunk)

    def _sample_key(self, sentence: Sentence) -> int:
        return sample_key(sentence, self.seed)


def mark_artificial(sentence: Sentence, name: str, method: str) -> Sentence:
    """Other comments go, and so does any enhanced graph: they are not of this annotation."""
    lines = [f"# sent_id = {name}", f"{ARTIFICIAL}, {method}"]
    if text := corpus.text_of(sentence):
        lines.append(f"# text = {text}")
    for cells in (line.split("\t") for line in str(sentence).split("\n") if line[:1].isdigit()):
        if "." not in cells[0]:
            misc = "SpaceAfter=No" if "SpaceAfter=No" in cells[-1] else "_"
            lines.append("\t".join([*cells[:-2], "_", misc]))
    return with_draft_mark(Sentence("\n".join(lines)))


def _agreement(pair: Redrawn) -> float:
    """The share of heads that the two trees have in common, drawn to a half if there are few."""
    sentence, heads = pair
    same = sum(ours == theirs for ours, theirs in zip(sentence.heads, heads, strict=True))
    return (same + 1) / (len(heads) + 2)
