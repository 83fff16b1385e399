"""This module finds the place in a corpus that each sentence of a batch belongs in."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate
from typing import NamedTuple

from treeling.corpus import Sentence, text_of, visible_text

__all__ = ["CorpusText", "Span", "letters"]

# A sentence with less of its text in common is another sentence, whatever its ID says.
MIN_SIMILARITY = 0.5


class Span(NamedTuple):
    """A span is a stretch of a corpus's visible characters."""

    start: int
    end: int


def letters(sentence: Sentence) -> str:
    """Return the sentence's visible characters, which stay the same however they are cut."""
    return visible_text("".join(form for form, _, _ in sentence.tokens))


class CorpusText:
    """This is a corpus as one run of characters, in which sentences are found by ID and by text."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self.sentences = sentences
        # A sentence with no visible character needs a place of its own too.
        texts = [letters(sentence) or " " for sentence in sentences]
        self.text = "".join(texts)
        self.starts = [0, *accumulate(map(len, texts))]
        self.by_id: dict[str, list[int]] = {}
        self._by_text: dict[str, list[int]] = {}
        for index, (sentence, text) in enumerate(zip(sentences, texts, strict=True)):
            self._by_text.setdefault(text, []).append(index)
            if sentence.sent_id:
                self.by_id.setdefault(sentence.sent_id, []).append(index)

    def span(self, index: int) -> Span:
        """Return the span of one of the corpus's sentences."""
        return Span(self.starts[index], self.starts[index + 1])

    def touched(self, span: Span) -> range:
        """Return the indices of the sentences that have text in a span."""
        return range(bisect_right(self.starts, span.start) - 1, bisect_left(self.starts, span.end))

    def place(self, batch: Sequence[Sentence]) -> Iterator[Span | None]:
        """Yield the span that each sentence of a batch stands for, or None if it has none."""
        texts = [letters(sentence) or " " for sentence in batch]
        last = None
        for at, sentence in enumerate(batch):
            following = texts[at + 1] if at + 1 < len(batch) else None
            last = self._place(sentence, texts[at], last, following)
            yield last

    def _place(
        self, sentence: Sentence, text: str, last: Span | None, following: str | None
    ) -> Span | None:
        named = self.by_id.get(sentence.sent_id or "", [])
        alike = self._by_text.get(text, [])
        if same := [index for index in named if self._text_of(index) == text]:
            return self.span(same[0])
        if last and not self._is_boundary(last.end) and self.text.startswith(text, last.end):
            return Span(last.end, last.end + len(text))  # the next part of a split sentence
        for index in named:
            part = self._find_near(index, text)
            if part and self._is_recut(part, following):
                return part
        if len(alike) == 1:
            return self.span(alike[0])
        if named:
            closest = max(named, key=lambda index: self._similarity(index, sentence, text))
            if self._similarity(closest, sentence, text) >= MIN_SIMILARITY:
                return self.span(closest)
        for index in [*named, *self._named_like(sentence.sent_id or "")]:
            if part := self._find_near(index, text):
                return part
        return self._find_anywhere(sentence, text, alike)

    def _is_recut(self, part: Span, following: str | None) -> bool:
        """Return whether a span joins sentences, or is a part that the next one continues."""
        if len(self.touched(part)) > 1:
            return True
        goes_on = following is not None and self.text.startswith(following, part.end)
        return goes_on and not self._is_boundary(part.end)

    def _named_like(self, sent_id: str) -> list[int]:
        """Return the sentences whose ID is the longest beginning of this one, as s5 is of s5b."""
        prefixes = (sent_id[:length] for length in range(len(sent_id) - 1, 0, -1))
        return next((self.by_id[prefix] for prefix in prefixes if prefix in self.by_id), [])

    def _find_near(self, index: int, text: str) -> Span | None:
        """Return the first span with this text that overlaps a sentence."""
        start, end = self.span(index)
        found = self.text.find(text, max(start - len(text) + 1, 0), end + len(text) - 1)
        return Span(found, found + len(text)) if found >= 0 else None

    def _find_anywhere(self, sentence: Sentence, text: str, alike: list[int]) -> Span | None:
        """Return the first of the sentence's repeats, or else the only span that has its text."""
        if alike:
            return self.span(alike[0])
        found = self.text.find(text)
        if found < 0 or len(sentence) == 1 or self.text.find(text, found + 1) >= 0:
            return None
        return Span(found, found + len(text))

    def _similarity(self, index: int, sentence: Sentence, text: str) -> float:
        own = self._text_of(index)
        if visible_text(text_of(sentence) or "") == own:  # only its forms were edited
            return 1
        return SequenceMatcher(None, own, text, autojunk=False).ratio()

    def _text_of(self, index: int) -> str:
        return self.text[slice(*self.span(index))]

    def _is_boundary(self, offset: int) -> bool:
        return self.starts[bisect_left(self.starts, offset)] == offset
