"""This module writes utterances as unannotated CoNLL-U sentences."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from treeling._util.hashes import fingerprint
from treeling.corpus import BLANK, Sentence
from treeling.interlinear.tokens import Token, Tokenizer, is_punctuation
from treeling.interlinear.utterances import (
    CACHED_WORDS,
    Morpheme,
    Utterance,
    Word,
    count_boundaries,
)

# A source's own field may not take the name of a comment that programs act on.
_RESERVED = re.compile(r"(sent_id|text|draft|annotation|newdoc|newpar|highlight|parallel_id)(_id)?")
_CONTROLS_AND_SPACES = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ufeff]+")
_CLOCK = re.compile(r"(?:(?:(\d+):)?(\d+):)?(\d+)[.,](\d+)|(?:(\d+):)?(\d+):(\d+)", re.ASCII)
_ALWAYS_THERE = ("speaker", "start_time", "end_time")  # even on an empty annotation


def described(translation: str, speaker: str, start: str, end: str) -> list[tuple[str, str]]:
    """Return the comments for a translation, a speaker, and times in milliseconds."""
    return [("translation", translation), *zip(_ALWAYS_THERE, (speaker, start, end), strict=True)]


def milliseconds(time: str) -> str:
    """Return a time such as `3.5` or `0:01:03.500` in milliseconds, and any other as it is."""
    if not _CLOCK.fullmatch(time):
        return time
    seconds = 0.0
    for part in time.replace(",", ".").split(":"):
        seconds = 60 * seconds + float(part)
    return f"{1000 * seconds:.0f}"


def has_text(utterance: Utterance) -> bool:
    """Return whether an utterance has anything that could be a token."""
    return bool(_clean(utterance.text) or any(_clean(word.form) for word in utterance.words))


def is_stray(utterance: Utterance) -> bool:
    """Return whether an utterance has no text, but has a translation or an analysis."""
    keys = [key for key, value in utterance.comments if value.strip()]
    has_translation = any(key == "translation" or key.startswith("text_") for key in keys)
    return not has_text(utterance) and (has_translation or bool(utterance.unaligned))


def to_sentences(utterances: Sequence[Utterance]) -> Iterator[Sentence]:
    """Yield a sentence for each utterance that has text.

    What the others hold goes into the comments of the next sentence, or else of the last.
    """
    spoken = [utterance for utterance in utterances if has_text(utterance)]
    tokenizer = Tokenizer(u.text or " ".join(word.form for word in u.words) for u in spoken)
    extras: list[list[tuple[str, str]]] = [[] for _ in spoken]
    titles: dict[int, str] = {}
    n_before = 0
    for utterance in utterances if spoken else ():
        if utterance.title is not None:
            titles[n_before] = utterance.title
        if has_text(utterance):
            n_before += 1
        else:
            extras[min(n_before, len(spoken) - 1)] += _leftovers(utterance)
    for index, utterance in enumerate(spoken):
        words = [word for word in map(_clean_word, utterance.words) if word.form]
        tokens = tokenizer.tokens(_clean(utterance.text), words)
        comments = _comments(utterance, index + 1, tokens, titles.get(index), extras[index])
        rows = (f"{number}\t{_cells(token)}\n" for number, token in enumerate(tokens, 1))
        yield Sentence(unicodedata.normalize("NFC", "".join([*comments, *rows, "\n"])))


def with_unique_ids(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    """Yield the sentences, with `-2`, `-3` and so on after an ID that has been used before."""
    uses: Counter[str | None] = Counter()
    for sentence in sentences:
        uses[sentence.sent_id] += 1
        if (count := uses[sentence.sent_id]) == 1:
            yield sentence
        else:
            comment = f"# sent_id = {sentence.sent_id}"
            renamed = sentence.comments.replace(comment, f"{comment}-{count}", 1)
            yield sentence.annotated(comments=renamed)


def _leftovers(utterance: Utterance) -> list[tuple[str, str]]:
    if not is_stray(utterance):  # such as the notes at the head of a text
        return [(key, value) for key, value in utterance.comments if key not in _ALWAYS_THERE]
    fields = [("ref", utterance.reference), *utterance.comments, *utterance.unaligned]
    return [("without_text", "; ".join(f"{key}: {value}" for key, value in fields if value))]


def _comments(
    utterance: Utterance,
    number: int,
    tokens: list[Token],
    title: str | None,
    extras: list[tuple[str, str]],
) -> Iterator[str]:
    text = "".join(t.word.form + (" " if t.has_space_after else "") for t in tokens).rstrip()
    label = re.sub(r"[^\w.]+", "-", _clean(utterance.reference)).strip("-.") or number
    if title is not None:
        yield "# newdoc\n"
    yield f"# sent_id = {label}-{fingerprint(text) % 16**8:08x}\n# text = {text}\n"
    fields = [
        ("text_orig", "" if _clean(utterance.text) == text else utterance.text),
        *utterance.comments,
        ("ref", utterance.reference),
        ("title", title or ""),
        *((f"unaligned_{name}", line) for name, line in utterance.unaligned),
        *extras,
    ]
    seen: dict[str, list[str]] = {}  # most programs keep only one comment of a name
    for name, value in fields:
        key = re.sub(r"[^\w-]+", "_", _clean(name)).strip("_") or "note"
        if _clean(value):
            key = f"source_{key}" if _RESERVED.fullmatch(key.lower()) else key
            seen.setdefault(key, []).append(_clean(value))
    yield from (f"# {key} = {' | '.join(values)}\n" for key, values in seen.items())


@lru_cache(CACHED_WORDS)
def _cells(token: Token) -> str:
    """Return a token's row from FORM on."""
    word = token.word
    word_class, classes = word.stem_class, word.joined("word_class")
    misc = {
        "Gloss": word.gloss or word.joined("gloss"),
        "MGloss": word.joined("gloss"),
        "MPos": classes if count_boundaries(classes) else "",
        "MSeg": word.joined("form"),
    }
    if is_punctuation(word.form):  # sources repeat it on every line
        misc = {key: value for key, value in misc.items() if not is_punctuation(value)}
        word_class = "" if is_punctuation(word_class) else word_class
    items = [f"{key}={_escaped(value)}" for key, value in misc.items() if value]
    if not token.has_space_after:
        items.append("SpaceAfter=No")
    xpos = word_class.replace(" ", "_") or BLANK
    return f"{word.form}\t_\t_\t{xpos}\t_\t_\t_\t_\t{'|'.join(items) or BLANK}"


def _escaped(value: str) -> str:
    r"""Return a value with `\p` for the bar that parts MISC's items, as UD writes it."""
    return value.replace("|", r"\p")


@lru_cache(CACHED_WORDS)
def _clean_word(word: Word) -> Word:
    morphemes = tuple(Morpheme(*map(_clean, morpheme)) for morpheme in word.morphemes)
    return Word(_clean(word.form), morphemes, _clean(word.gloss), _clean(word.word_class))


def _clean(text: str) -> str:
    """Return a text as CoNLL-U must have it: in NFC, on one line, with single spaces."""
    spaced = _CONTROLS_AND_SPACES.sub(" ", text).strip()
    return unicodedata.normalize("NFC", spaced).replace("\ufffd", "□")
