"""This module filters raw text down to its distinct, usable sentences."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from treeling import corpus
from treeling._util.batching import chunked
from treeling._util.files import (
    Paths,
    StrPath,
    as_list,
    can_be_reread,
    display_name,
)
from treeling._util.hashes import fingerprint
from treeling._util.progress import log
from treeling.corpus import Format, Segmenter, Sentence
from treeling.errors import InputError
from treeling.rawtext.files import candidate_files, read_sentences, refusal, text_files
from treeling.rawtext.keys import all_fingerprints, sample_key, text_key
from treeling.rawtext.neighbours import with_neighbours

__all__ = [
    "MAX_RAW_WORDS",
    "MAX_WORD_LETTERS",
    "NOT_UTF8",
    "FilterStats",
    "SentenceFilter",
    "read_excluded",
    "sample_raw",
]

# Longer ones are lists and tables, and parsing costs the square of the length or more.
MAX_RAW_WORDS = 200
MAX_WORD_LETTERS = 200
NOT_UTF8 = "not UTF-8"
_LOST = re.compile("[\ufffd□]")  # the reader writes the second for the first
_LETTER = re.compile(r"[^\W\d_]")


@dataclass
class FilterStats:
    """These statistics count the sentences read, and those skipped by reason."""

    read: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    first_skipped: dict[str, str] = field(default_factory=dict)  # where, by reason

    def skip(self, reason: str, place: str) -> None:
        """Count a skipped sentence, and remember the place of the first for each reason."""
        self.skipped[reason] += 1
        self.first_skipped.setdefault(reason, place)

    def report(self, name: str) -> None:
        """Log the counts, or refuse text of which nothing, or only the ASCII, can be read."""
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


class SentenceFilter:
    """The filter lets each usable sentence through once. No malformed line can stop it."""

    def __init__(
        self,
        exclude: Iterable[Sentence] = (),
        format: Format = "auto",
        max_words: int = MAX_RAW_WORDS,
        segmenter: Segmenter | None = None,
        *,
        for_people: bool = False,
    ) -> None:
        """Text `for_people` to annotate is read as `parse` reads it, and shows its neighbours."""
        self.for_people = for_people
        self.format = format
        self.max_words = max_words
        self.segmenter = segmenter
        self.excluded = all_fingerprints(exclude, segmenter)
        self._seen: set[int] = set()

    def sentences(self, paths: Paths, stats: FilterStats) -> Iterator[Sentence]:
        """Yield the new, usable sentences of these files and folders."""
        for path in (file for given in as_list(paths) for file in text_files(given, self.format)):
            items = read_sentences(path, self.format, self.segmenter, self.for_people)
            for item in with_neighbours(items, self._is_excluded) if self.for_people else items:
                stats.read += 1
                if isinstance(item, InputError):
                    stats.skip("malformed", str(item))
                elif reason := self._reason_to_skip(item):
                    stats.skip(reason, f"{display_name(path)}, line {item.line}")
                else:
                    yield item

    def _is_excluded(self, sentence: Sentence) -> bool:
        return bool(self.excluded) and fingerprint(text_key(sentence)) in self.excluded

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


def sample_raw(
    paths: Paths, most_words: int, exclude: Iterable[Sentence], segmenter: Segmenter | None
) -> list[Sentence]:
    """Return the first sentences of each path, shuffled so that any prefix is a fair sample."""
    sentence_filter, stats = SentenceFilter(exclude, segmenter=segmenter), FilterStats()
    # The small ones first, so that the large ones can have what those leave.
    given = sorted(as_list(paths), key=lambda path: (Path(path).is_dir(), _size(path)))
    sentences: list[Sentence] = []
    for number, path in enumerate(given):
        quota = (most_words - sum(map(len, sentences))) // (len(given) - number)
        own = next(chunked(sentence_filter.sentences(path, stats), quota), [])
        if sum(map(len, own)) >= quota:
            log.info("%s: using its first %d words; raw.words is the limit", path, quota)
        sentences += own
    stats.report(", ".join(map(display_name, given)))
    return sorted(sentences, key=sample_key)


def _size(path: StrPath) -> int:
    return Path(path).stat().st_size if Path(path).is_file() else 0


def read_excluded(
    paths: Paths, format: Format = "auto", segmenter: Segmenter | None = None
) -> Iterator[Sentence]:
    """Yield the sentences that must be kept out of raw text.

    Text is cut both as raw text would be and by its lines, so that either cut is kept out.
    """
    for path in (file for given in as_list(paths) for file in candidate_files(given)):
        # A file that is not read would exclude nothing, so it is refused even inside a folder.
        is_prose = format == "text" and refusal(path, "auto")
        formats: list[Format] = ["text" if is_prose else "auto"]
        if can_be_reread(path) and not corpus.CONLLU_NAME.search(str(path)):
            formats += {"lines", format} - {"auto", "conllu", *formats}
        for item in (item for each in formats for item in read_sentences(path, each, segmenter)):
            if isinstance(item, InputError):
                raise item
            if _LOST.search(text_key(item)):  # it would match nothing, and exclude nothing
                raise InputError(
                    f"{display_name(path)}, line {item.line}: {NOT_UTF8}. Save it as UTF-8."
                )
            yield item
