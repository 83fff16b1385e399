"""This module recognises text that may identify a person: long numbers, and addresses."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from treeling.corpus import Sentence

# Telephone, card and account numbers are written in groups, which become words of their own.
LONG_NUMBER_DIGITS = 3
_LETTER = r"[^\W\d_]"
# A bare @ is no sign of one: some spellings use it as a letter.
_ADDRESS = re.compile(
    rf"://|(?<!\w)@\w\w|@[\w-]+\.\w|{_LETTER}{{2}}\.{_LETTER}{{2}}|\w\.{_LETTER}{{2,}}/"
)
_PERSONAL_IN_GLOSS = re.compile(r"\d{3}|\d\d\W\d|\d\W\d\d|://|@\w|www\.")
_MAY_HOLD_ADDRESS = re.compile(r"[@＠﹫/／]|\S[.．]\S")


@lru_cache(100_000)
def is_personal(word: str) -> bool:
    """Return whether a word, in any script, holds a long number or an e-mail or web address."""
    return sum(map(str.isnumeric, word)) >= LONG_NUMBER_DIGITS or _is_address(word)


def is_personal_gloss(gloss: str) -> bool:
    """Return whether a gloss holds a long number or an address. `3SG.A.3.O` is neither."""
    return bool(_PERSONAL_IN_GLOSS.search(unicodedata.normalize("NFKC", gloss)))


def personal_words(sentence: Sentence) -> list[bool]:
    """Return for each word whether it is personal, or part of an address of several words."""
    flags = [*map(is_personal, sentence.forms)]
    if not _MAY_HOLD_ADDRESS.search("".join(sentence.forms)):
        return flags
    for text, start, end in _unspaced_runs(sentence):
        if text == "@":  # in text with a space after every token
            start, end = max(start - 1, 0), min(end + 1, len(flags))
        elif not _is_address(text):
            continue
        flags[start:end] = [True] * (end - start)
    return flags


def _is_address(text: str) -> bool:
    folded = unicodedata.normalize("NFKC", text)
    # `\w` does not match vowel signs and other marks.
    return bool(_ADDRESS.search("".join(c for c in folded if unicodedata.category(c)[0] != "M")))


def _unspaced_runs(sentence: Sentence) -> Iterator[tuple[str, int, int]]:
    """Yield each stretch of text between spaces, with the range of its words."""
    text, start, end = "", 0, 0
    for form, n_words, misc in sentence.tokens:
        text, end = text + form, end + n_words
        if "SpaceAfter=No" not in misc or end == len(sentence):
            yield text, start, end
            text, start = "", end
