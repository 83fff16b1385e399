"""This module turns an utterance's words into tokens that spell its text."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from treeling.interlinear.utterances import Word

# Orthographies and transcriptions use these inside words, so they are never cut off.
_PART_OF_WORDS = "'’‘-‐‑_*#%&@/\\·"
# Some use these for length, the glottal stop and a click.
_MAYBE_LETTER = re.compile(r"(?<=[^\W\d])([:?!])(?=(-?[^\W\d])?)")
_OPENING = '"¿¡—–…'
_QUOTATION_MARKS = {*'"«»“”„'}
_BRACKETS = {")": "(", "]": "[", "}": "{"}
_RUN = re.compile(r"(.)\1*")


class Token(NamedTuple):
    """A token is a word as it stands in the text."""

    word: Word
    has_space_after: bool


def is_punctuation(form: str) -> bool:
    """Return whether a form has nothing but punctuation."""
    return all(unicodedata.category(character)[0] == "P" for character in form)


class Tokenizer:
    """A tokenizer cuts punctuation off the ends of words, and leaves the rest as it was given."""

    def __init__(self, texts: Iterable[str]) -> None:
        """Learn from a file's texts which marks are letters: those often seen inside words."""
        uses = Counter(
            (mark, bool(after)) for text in texts for mark, after in _MAYBE_LETTER.findall(text)
        )
        letters = [m for m in ":?!" if uses[m, True] >= max(2, uses[m, False] / 10)]
        self._kept = _PART_OF_WORDS + "".join(letters)

    def tokens(self, text: str, words: Sequence[Word]) -> list[Token]:
        """Return the words as tokens of the text, with whatever else stands between them.

        If the words are not all in the text, the tokens are the words alone.
        """
        pieces = [piece for word in words for piece in self._split(word)]
        for spelled in (text, _running_text(words)):
            if (
                spelled
                and (spans := _locate(spelled, [piece.form for piece in pieces])) is not None
            ):
                return self._tokens_at(spelled, spans, pieces)
        return [Token(piece, has_space_after=True) for piece in pieces]

    def _tokens_at(self, text: str, spans: list[range], words: list[Word]) -> list[Token]:
        found, done = [], 0
        for span, word in zip(spans, words, strict=True):
            found += self._unanalysed(text[done : span.start])
            found.append(word._replace(form=text[span.start : span.stop]))
            done = span.stop
        found += self._unanalysed(text[done:])
        tokens, end = [], 0
        for word in found:
            end = text.index(word.form, end) + len(word.form)
            tokens.append(Token(word, has_space_after=text[end : end + 1] in ("", " ")))
        return tokens

    def _unanalysed(self, text: str) -> list[Word]:
        return [
            piece
            for form in text.split()
            for piece in (_marks(form) if is_punctuation(form) else self._split(Word(form)))
        ]

    def _split(self, word: Word) -> list[Word]:
        form = word.form
        if is_punctuation(form):  # FLEx has `.”` as one word
            return _marks(form) if _QUOTATION_MARKS & {*form} and len({*form}) > 1 else [word]
        start, end = 0, len(form)
        while form[start] in _OPENING or self._is_mark(form[start], ("Ps", "Pi", "Pf")):
            start += 1
        while self._is_mark(form[end - 1], ("P",)):
            if _BRACKETS.get(form[end - 1], " ") in form[start:end].replace(" ", ""):
                break  # as in `kita(n)`
            end -= 1
        before, after = form[:start], form[end:]
        if not (core := form[start:end].strip()):
            return [word]

        def bare(value: str) -> str:
            return value.removeprefix(before).removesuffix(after)

        morphemes = [m._replace(form=bare(m.form), gloss=bare(m.gloss)) for m in word.morphemes]
        inner = Word(core, tuple(morphemes), bare(word.gloss), word.word_class)
        return [*_marks(before), inner, *_marks(after)]

    def _is_mark(self, character: str, categories: tuple[str, ...]) -> bool:
        return character not in self._kept and unicodedata.category(character).startswith(
            categories
        )


def _marks(punctuation: str) -> list[Word]:
    return [Word(run[0]) for run in _RUN.finditer(punctuation)]


def _running_text(words: Sequence[Word]) -> str:
    """Return words with spaces between them, but none inside brackets or before a comma."""
    text, is_open = "", True
    for word in words:
        opens = closes = False
        if is_punctuation(word.form):
            last = word.form[-1]
            opens = last in "¿¡«“" or unicodedata.category(last) == "Ps"
            opens = opens or (word.form == '"' and text.count('"') % 2 == 0)
            closes = not opens and word.form[0] not in f"{_PART_OF_WORDS}—–"
        text += word.form if is_open or closes else f" {word.form}"
        is_open = opens
    return text


def _locate(text: str, forms: Sequence[str]) -> list[range] | None:
    """Return where the forms stand in the text, in order and in any case, or None if one does not.

    A form is a whole word there, or else its neighbours make up the rest of that word.
    """
    folded, forms = _lower(text), [*map(_lower, forms)]
    spans, done = [], 0
    for form, following in zip(forms, [*forms[1:], None], strict=False):
        start = folded.find(form, done)
        while start >= 0:
            end = start + len(form)
            continues = following is not None and folded.startswith(following, end)
            if (start == done or _is_edge(text, start)) and (continues or _is_edge(text, end)):
                break
            start = folded.find(form, start + 1)
        else:
            return None
        spans.append(range(start, done := end))
    return spans


def _lower(text: str) -> str:
    """Return a text in lower case, with every character in its old place."""
    return "".join(character.lower()[0] for character in text)


def _is_edge(text: str, place: int) -> bool:
    pair = text[max(place - 1, 0) : place + 1]
    return len(pair) < 2 or any(unicodedata.category(each)[0] in "PZ" for each in pair)
