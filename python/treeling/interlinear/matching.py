"""This module gives analysed words to the tokens of a text that they belong to."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import pairwise

from treeling.interlinear.tokens import is_punctuation
from treeling.interlinear.utterances import CACHED_WORDS, Morpheme, Word
from treeling.lexicon.keys import without_accents

MAX_MATCHED_LETTERS = 3000  # matching by spelling takes quadratic time
# Thai, Lao, Tibetan, Burmese, Khmer, kana and Han are written without spaces between words.
_UNSPACED = re.compile("[\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")


def attach(text: str, analysed: Sequence[Word]) -> tuple[list[Word], bool]:
    """Return a text's words with their analyses, and whether all were paired.

    They are paired in order if their numbers agree, and otherwise by their spelling.
    """
    words, is_whole = _attach(text, analysed)
    if not is_whole:
        tokens = {*map(_letters, text.split())}
        parts = [part for word in analysed for part in _parted(word, tokens)]
        if len(parts) > len(analysed) and (second := _attach(text, parts))[1]:
            return second
    return words, is_whole


def _parted(word: Word, tokens: set[str]) -> Iterator[Word]:
    """Yield the tokens that an analysis joins: a clitic may stand alone, and an infix joins two."""

    def is_token(morphemes: tuple[Morpheme, ...]) -> bool:
        return _letters(Word("", morphemes).spelling) in tokens

    morphemes, start = word.morphemes, 0
    if not (word.gloss or word.word_class or is_token(morphemes)):
        for end, (left, right) in enumerate(pairwise(morphemes), 1):
            is_infix = any(m.form.startswith("-") and m.form.endswith("-") for m in (left, right))
            is_loose = is_infix or left.form.endswith("=") or right.form.startswith("=")
            if is_loose and (is_token(morphemes[start:end]) or is_token(morphemes[end:])):
                yield Word("", morphemes[start:end])
                start = end
    yield word._replace(morphemes=morphemes[start:])


def _attach(text: str, analysed: Sequence[Word]) -> tuple[list[Word], bool]:
    words = [Word(form) for form in text.split()]
    places = [place for place, word in enumerate(words) if not is_punctuation(word.form)]
    lexical = [word for word in analysed if not is_punctuation(word.spelling)]
    if not words or (len(places) < len(lexical) and _UNSPACED.search(text)):
        return [word._replace(form=word.spelling) for word in analysed], True
    tokens = [_letters(words[place].form) for place in places]
    owners = _owners(tokens, [_letters(word.spelling) for word in lexical])
    for owner, word in zip(owners, lexical, strict=True):
        if owner is not None:
            words[places[owner]] = _extended(words[places[owner]], word)
    return words, not owners or {*owners} == {*range(len(places))}


@lru_cache(CACHED_WORDS)
def _letters(form: str) -> str:
    """Return a form without case, accents, punctuation, or modifier letters such as ʼ and ː."""
    letters = without_accents(form.casefold())
    return "".join(c for c in letters if c.isalnum() and unicodedata.category(c) != "Lm")


def _extended(word: Word, analysis: Word) -> Word:
    return Word(
        word.form,
        word.morphemes + analysis.morphemes,
        "-".join(filter(None, (word.gloss, analysis.gloss))),
        word.word_class or analysis.word_class,
    )


def _owners(tokens: list[str], spellings: list[str]) -> Sequence[int | None]:
    """Return the token that each spelling belongs to, or None where that is in doubt."""
    known = {*tokens}
    if len(tokens) == len(spellings) and all(
        spelling == token or spelling not in known
        for token, spelling in zip(tokens, spellings, strict=True)
    ):
        return range(len(tokens))
    owners = _owners_by_letters(tokens, spellings)
    # With one word missing and another added, the numbers agree and the order misleads.
    is_shifted = any(
        owner is not None and owner != index and spellings[index] == tokens[owner] != tokens[index]
        for index, owner in enumerate(owners[: len(tokens)])
    )
    if len(tokens) == len(spellings) and not is_shifted:
        return range(len(tokens))
    placed = [(index, owner) for index, owner in enumerate(owners) if owner is not None]
    for (first, owner), (last, next_owner) in pairwise(placed):
        if owner == next_owner:  # allomorphs between two parts of one word
            owners[first:last] = [owner] * (last - first)
    for index, owner in placed:  # a like word must not take the analysis of its very neighbour
        for neighbour in (owner - 1, owner + 1):
            is_free = 0 <= neighbour < len(tokens) and neighbour not in owners
            if is_free and tokens[neighbour] == spellings[index] != tokens[owner]:
                owners[index] = neighbour
    return owners


def _owners_by_letters(tokens: list[str], spellings: list[str]) -> list[int | None]:
    text, analysis = "".join(tokens), "".join(spellings)
    if max(len(text), len(analysis)) > MAX_MATCHED_LETTERS:
        return [None] * len(spellings)
    token_at, spelling_at = (
        [index for index, word in enumerate(words) for _ in word] for words in (tokens, spellings)
    )
    matched: list[list[int]] = [[] for _ in spellings]  # the token of each matched letter
    for block in SequenceMatcher(None, text, analysis, autojunk=False).get_matching_blocks():
        for offset in range(block.size):
            matched[spelling_at[block.b + offset]].append(token_at[block.a + offset])
    owners: list[int | None] = []
    for found, spelling in zip(matched, spellings, strict=True):
        touched = {*found}
        if len(touched) > 1:  # a letter at its edge was matched in a neighbouring token
            touched = {token for token in touched if spelling in tokens[token]}
        owners.append(
            touched.pop() if len(touched) == 1 and 2 * len(found) > len(spelling) else None
        )
    return owners
