"""This module reads sentences from CoNLL-U and from text."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO, Literal, TypeAlias

from treeling import _core
from treeling._util.files import StrPath, can_be_reread, display_name, open_input
from treeling._util.progress import log
from treeling.corpus.letters import Segmenter, with_word_letters
from treeling.corpus.sentences import Labels, Sentence
from treeling.errors import InputError

__all__ = [
    "CONLLU_NAME",
    "Format",
    "Segmenter",
    "from_text",
    "is_conllu_file",
    "open_reader",
    "read",
    "read_input",
    "read_small_file",
    "read_treebanks",
    "read_treebanks_by_file",
    "reader_of",
    "with_errors",
]

Format: TypeAlias = Literal["auto", "conllu", "text", "lines", "words", "vertical"]

CONLLU_NAME = re.compile(r"\.conll(?:up?)?(\.gz|\.xz)?$", re.IGNORECASE)


def read(path: StrPath, *, lenient: bool = False) -> Iterator[Sentence]:
    """Stream a CoNLL-U file, whose annotation may be absent or wrong.

    With `lenient`, ranges of one word, such as `7-7`, are dropped instead of refused.
    """
    return read_input(path, "conllu", lenient=lenient)


def read_input(
    path: StrPath,
    format: Format = "auto",
    *,
    lenient: bool = False,
    segmenter: Segmenter | None = None,
) -> Iterator[Sentence]:
    """Stream CoNLL-U or text. Without a `segmenter`, text is cut by the rules alone."""
    with open_reader(path, format, lenient=lenient, segmenter=segmenter) as reader:
        yield from reader


def from_text(
    text: str, format: Format = "text", *, quiet: bool = False, segmenter: Segmenter | None = None
) -> list[Sentence]:
    """Return the sentences of a string, as `read_input` finds them in a file."""
    warn, segmenter = None if quiet else _warn, with_word_letters(segmenter)
    return list(_core.conllu.Reader(text, "the text", format, False, False, warn, segmenter))


@contextmanager
def open_reader(
    path: StrPath,
    format: Format = "auto",
    *,
    lenient: bool = False,
    segmenter: Segmenter | None = None,
) -> Iterator[_core.conllu.Reader]:
    """Open a reader of sentences, which can go on after raising an error for one of them."""
    with open_input(path) as file:
        yield reader_of(file, path, format, lenient=lenient, segmenter=segmenter)


def reader_of(
    file: IO[bytes],
    path: StrPath,
    format: Format,
    *,
    lenient: bool,
    bulk: bool = False,
    quiet: bool = False,
    segmenter: Segmenter | None = None,
) -> _core.conllu.Reader:
    """Return a reader of the sentences in an open file.

    `bulk` is for a raw corpus: bytes that are not text become U+FFFD, with no warning, and a line
    ends a sentence unless the text is plainly wrapped.
    """
    if format == "auto" and CONLLU_NAME.search(os.fspath(path)):
        format = "conllu"
    warn, segmenter = None if bulk or quiet else _warn, with_word_letters(segmenter)
    return _core.conllu.Reader(file, display_name(path), format, lenient, bulk, warn, segmenter)


def is_conllu_file(path: StrPath, format: Format) -> bool:
    """Return whether a file is CoNLL-U.

    It is False for a stream, which cannot be examined without using it up.
    """
    if not can_be_reread(path):
        return False
    with open_reader(path, format) as reader:
        return reader.is_conllu


def read_small_file(path: StrPath, what: str) -> str:
    """Return the whole text of a file of settings, which messages call `what`."""
    with open_reader(path, "text") as reader:
        text = reader.read_text()
        if reader.read_text():
            raise InputError(f"{path}: is over 1 MiB, the limit for {what}. Check the path.")
    return text


def with_errors(reader: _core.conllu.Reader) -> Iterator[Sentence | InputError]:
    """Yield each sentence of the reader, or the error that says what is wrong with it."""
    while True:
        try:
            yield from reader
            return
        except InputError as malformed:
            yield malformed


def read_treebanks(paths: Iterable[StrPath], *, lenient: bool = False) -> list[Sentence]:
    """Return the sentences to train on, or raise one error for the problems of all the files."""
    return [sentence for own in read_treebanks_by_file(paths, lenient=lenient) for sentence in own]


def read_treebanks_by_file(
    paths: Iterable[StrPath], *, lenient: bool = False, labels: Labels = "ud"
) -> list[list[Sentence]]:
    """Return the sentences of each file, or raise one error for the problems of all the files."""
    report = _core.conllu.Report()
    treebanks = [_read_checked(path, lenient, labels, report) for path in paths]
    if report:
        raise InputError(str(report))
    return treebanks


def _read_checked(
    path: StrPath, lenient: bool, labels: Labels, report: _core.conllu.Report
) -> list[Sentence]:
    n_problems = len(report)
    try:
        with open_reader(path, "conllu", lenient=lenient) as reader:
            sentences = reader.read_checked(report, labels)
    except InputError as unreadable:
        report.add_file_problem(str(unreadable))
        return []
    if not sentences and len(report) == n_problems:
        report.add_file_problem(
            f"{display_name(path)}: has no sentences. Name a CoNLL-U file with annotated sentences."
        )
    return sentences


def _warn(message: str) -> None:
    log.warning("warning: %s", message)
