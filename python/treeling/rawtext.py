"""Raw text as distinct, usable sentences: from plain text, CoNLL-U or WikiExtractor's output."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from treeling import corpus
from treeling.corpus import Format, Segmenter, Sentence
from treeling.errors import InputError
from treeling.files import (
    Paths,
    StrPath,
    as_list,
    can_be_reread,
    display_name,
    files_under,
    open_input,
)
from treeling.progress import log
from treeling.translit import normalize

# Longer ones are lists and tables, and parsing costs the square of the length or more.
MAX_WORDS = 200
MAX_WORD_LETTERS = 200
NOT_UTF8 = "not UTF-8"
# Our own output, if it goes into the same folder.
_NOT_TEXT = re.compile(r"\.(stage|shard|safetensors)$|^(encoder|model)\.json$")
_WIKI_STARTS = (b"<doc id=", b'{"id":')
_WIKI_TAG = re.compile(r"<doc id=.*>|</doc>")
_LOST = re.compile("[\ufffd□]")  # the reader writes the second for the first
_LETTER = re.compile(r"[^\W\d_]")


def sentence_key(sentence: Sentence) -> str:
    """The same for a sentence however it is cut into words."""
    return "".join(normalize(sentence.forms))


def text_key(sentence: Sentence) -> str:
    """The same however its multiword tokens are split, too."""
    return "".join(normalize([form for form, _, _ in sentence.tokens]))


def fingerprint(text: str) -> int:
    """The same in every process, unlike `hash`."""
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest())


@dataclass
class Tally:
    """What was read, and what was skipped, by reason."""

    read: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    first_skipped: dict[str, str] = field(default_factory=dict)  # where, by reason

    def skip(self, reason: str, place: str) -> None:
        self.skipped[reason] += 1
        self.first_skipped.setdefault(reason, place)

    def report(self, name: str) -> None:
        """Logs the counts. Refuses text of which nothing, or only the ASCII, can be read."""
        usable = self.read - self.skipped.total()
        if not usable or self.skipped[NOT_UTF8] > usable:
            remedy = "Save it as UTF-8" if self.skipped[NOT_UTF8] else "Give other text"
            raise InputError(f"{name}: too little is usable: {self}. {remedy}.")
        log.info("%s: %s", name, self)

    def __str__(self) -> str:
        reasons = (
            f"{count:,} {reason} (first: {self.first_skipped[reason]})"
            for reason, count in self.skipped.most_common()
        )
        return f"read {self.read:,} sentences, skipped {', '.join(reasons) or 'none'}"


class Sieve:
    """Lets each usable sentence through once. No line can stop it."""

    def __init__(
        self,
        exclude: Iterable[Sentence] = (),
        format: Format = "auto",
        max_words: int = MAX_WORDS,
        segmenter: Segmenter | None = None,
    ) -> None:
        self.format, self.max_words, self.segmenter = format, max_words, segmenter
        self.excluded = all_fingerprints(exclude, segmenter)
        self._seen: set[int] = set()

    def sentences(self, paths: Paths, tally: Tally) -> Iterator[Sentence]:
        """From files and folders."""
        for path in (file for given in as_list(paths) for file in text_files(given)):
            for item in _read(path, self.format, self.segmenter):
                tally.read += 1
                if isinstance(item, InputError):
                    tally.skip("malformed", str(item))
                elif reason := self._reason_to_skip(item):
                    tally.skip(reason, f"{display_name(path)}, line {item.line}")
                else:
                    yield item

    def _reason_to_skip(self, sentence: Sentence) -> str | None:
        key = text_key(sentence)
        if _LOST.search(key):
            return NOT_UTF8
        is_blob = len(key) > MAX_WORD_LETTERS and max(map(len, sentence.forms)) > MAX_WORD_LETTERS
        if is_blob or len(sentence) > self.max_words:
            return "too long"
        if not _LETTER.search(key):
            return "without a letter"
        if (number := fingerprint(key)) in self.excluded:
            return "excluded"
        if number in self._seen:
            return "repeated"
        self._seen.add(number)
        return None


def all_fingerprints(sentences: Iterable[Sentence], segmenter: Segmenter | None) -> set[int]:
    """Of each sentence however raw text may have it: perhaps cut into several."""
    keys = set()
    for sentence in sentences:
        text = corpus.text_of(sentence) or " ".join(form for form, _, _ in sentence.tokens)
        parts = [*map(text_key, corpus.from_text(text, quiet=True, segmenter=segmenter))]
        keys |= {sentence_key(sentence), text_key(sentence), "".join(parts), *parts}
    return set(map(fingerprint, keys))


def text_files(path: StrPath) -> list[StrPath]:
    if not Path(path).is_dir():
        return [path]
    return [file for file in files_under(path) if not _NOT_TEXT.search(file.name)]


def read_excluded(
    paths: Paths, format: Format = "auto", segmenter: Segmenter | None = None
) -> Iterator[Sentence]:
    """Text is cut both as raw text would be and by its lines, so that either cut is kept out."""
    for path in (file for given in as_list(paths) for file in text_files(given)):
        formats: list[Format] = ["auto"]
        if can_be_reread(path) and not corpus.CONLLU_NAME.search(str(path)):
            formats += {"lines", format} - {"auto", "conllu"}
        for item in (item for each in formats for item in _read(path, each, segmenter)):
            if isinstance(item, InputError):
                raise item
            yield item


def _read(
    path: StrPath, format: Format, segmenter: Segmenter | None = None
) -> Iterator[Sentence | InputError]:
    with open_input(path) as file:
        is_wiki = file.peek(16).startswith(_WIKI_STARTS)
        reader = corpus.reader_of(file, path, format, lenient=True, bulk=True, segmenter=segmenter)
        if not is_wiki:
            yield from corpus.with_errors(reader)
            return
        for text in iter(reader.read_text, ""):
            lines = [*map(_without_wiki_markup, text.split("\n"))]
            yield from [InputError(f"{display_name(path)}, a line of JSON")] * lines.count(None)
            # A blank line between lines, so that each ends a sentence.
            yield from corpus.from_text(
                "\n\n".join(filter(None, lines)), quiet=True, segmenter=segmenter
            )


def _without_wiki_markup(line: str) -> str | None:
    """None for a damaged line."""
    if line.startswith('{"id":'):  # WikiExtractor's --json
        try:
            text: str = json.loads(line)["text"].replace("\n", "\n\n")
            return text.encode(errors="replace").decode()
        except (ValueError, KeyError, AttributeError):
            return None
    return "" if _WIKI_TAG.fullmatch(line.strip()) else line
