"""This module turns a parser's results for one language into artificial trees."""

import heapq
from collections.abc import Callable, Iterable, Iterator
from typing import Literal, NamedTuple, TypeAlias

from treeling import bigram, corpus
from treeling._util.batching import chunked
from treeling.corpus import Sentence
from treeling.corpus.drafts import ARTIFICIAL, with_draft_mark
from treeling.model.glosses import gloss_items
from treeling.parser import CHUNK_WORDS, Parser, ParseResult
from treeling.rawtext.keys import sample_key

Method: TypeAlias = Literal["self", "unsup", "anchored"]
Unit: TypeAlias = Literal["word", "lemma", "suffix", "tag"]

NO_SPACE = "SpaceAfter=No"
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


class Candidate(NamedTuple):
    """A candidate is a parsed sentence, and the heads that the bigram model gives it."""

    sentence: Sentence
    heads: list[int]


class Anchor(NamedTuple):
    """An anchor says how the method `anchored` holds the bigram model to the parser."""

    unit: Unit = "tag"  # what stands for a word
    strength: float = 3  # the power of the parser's probabilities
    smoothing: float = 10
    iterations: int = 2
    candidates: int = 3  # draw this many times the sample, and keep those most agreed on


class PseudoLabeller(NamedTuple):
    """A pseudo-labeller chooses sentences of raw text, and gives them trees by one method."""

    parser: Parser
    method: Method
    wanted: int  # sentences; 0 for all
    seed: int = 0
    anchor: Anchor = Anchor()

    def worth_parsing(self, sentences: Iterable[Sentence]) -> Iterable[Sentence]:
        """Return the sentences to parse: all of them, but only its sample for `self`."""
        if self.method == "self" and self.wanted:
            return heapq.nsmallest(self.wanted, sentences, self._sample_key)
        return sentences

    def trees(self, results: Callable[[], Iterable[ParseResult]]) -> Iterable[Sentence]:
        """Return the chosen sentences with their artificial trees.

        `results` is called twice, so that they need not fit in memory.
        """
        parsed = (result.sentence for result in results())
        if self.method == "self":
            return self.worth_parsing(parsed)
        pairs = zip(parsed, self.heads(results()), strict=True)
        candidates: Iterable[Candidate] = map(Candidate._make, pairs)
        if self.wanted:
            n_drawn = self.wanted
            if self.method == "anchored":
                n_drawn *= self.anchor.candidates
            candidates = heapq.nsmallest(
                n_drawn, candidates, lambda candidate: self._sample_key(candidate.sentence)
            )
            if len(candidates) > self.wanted:
                candidates = heapq.nlargest(self.wanted, candidates, _agreement)
        if self.method == "unsup":
            return (bigram.with_heads(sentence, heads) for sentence, heads in candidates)
        return self._relabelled(candidates)

    def heads(self, results: Iterable[ParseResult]) -> Iterator[list[int]]:
        """Yield each sentence's heads by this method."""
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

    def _relabelled(self, candidates: Iterable[Candidate]) -> Iterator[Sentence]:
        """Yield the trees, after the parser has labelled the arcs of those not its own."""
        for chunk in chunked(candidates, CHUNK_WORDS, lambda candidate: len(candidate.sentence)):
            changed = [bigram.with_heads(s, heads) for s, heads in chunk if heads != s.heads]
            named = iter(self.parser.relabel(changed))
            yield from (s if heads == s.heads else next(named) for s, heads in chunk)

    def _sample_key(self, sentence: Sentence) -> int:
        return sample_key(sentence, self.seed)


def mark_artificial(sentence: Sentence, name: str, method: str) -> Sentence:
    """Return the sentence with `name` as its ID, marked as model-labelled by `method`.

    Other comments go, and so does any enhanced graph: they are not of this annotation. Of MISC,
    the glosses and the spacing stay.
    """
    comments = f"# sent_id = {name}\n{ARTIFICIAL}, {method}\n"
    if text := corpus.text_of(sentence):
        comments += f"# text = {text}\n"
    of_words = ["|".join(gloss_items(misc)) or "_" for misc in sentence.misc]
    of_tokens = [
        "|".join(gloss_items(misc) + [NO_SPACE] * (NO_SPACE in misc)) or "_"
        for _, _, misc in sentence.tokens
    ]
    bare = sentence.without_graph().annotated(misc=of_words, comments=comments)
    return with_draft_mark(bare.with_token_misc(of_tokens))


def _agreement(candidate: Candidate) -> float:
    """Return the share of heads that the two trees have in common, with add-one smoothing."""
    sentence, heads = candidate
    same = sum(ours == theirs for ours, theirs in zip(sentence.heads, heads, strict=True))
    return (same + 1) / (len(heads) + 2)
