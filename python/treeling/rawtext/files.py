"""This module finds the files of raw text in a folder, and reads their sentences."""

import re
from collections.abc import Iterator
from pathlib import Path

from treeling import corpus, interlinear
from treeling._util.files import StrPath, can_be_reread, files_under, open_input
from treeling._util.progress import log
from treeling.corpus import Format, Segmenter, Sentence
from treeling.errors import InputError

__all__ = ["candidate_files", "read_sentences", "refusal", "text_files"]

# Our own output, if it goes into the same folder, and notes on the text.
_NOT_TEXT = re.compile(r"\.(stage|shard|safetensors)$|^(encoder|model)\.json$|^(README|LICENSE)\b")


def text_files(path: StrPath, format: Format = "auto") -> list[StrPath]:
    """Return a file, or the files of a folder. Those in a format that is not read are named in a
    warning and left out."""
    if not Path(path).is_dir():
        return [path]
    readable = []
    for file in candidate_files(path):
        if reason := refusal(file, format):
            log.warning("warning: skipping %s", reason)
        else:
            readable.append(file)
    return readable


def candidate_files(path: StrPath) -> list[StrPath]:
    """Return a file, or the files of a folder whose names do not show that they are no text."""
    if not Path(path).is_dir():
        return [path]
    return [file for file in files_under(path) if not _NOT_TEXT.search(file.name)]


def refusal(path: StrPath, format: Format) -> InputError | None:
    """Return the error that names a file's format, if that format is not read."""
    if not can_be_reread(path):
        return None
    with open_input(path) as file:
        try:
            if glossed := interlinear.reader_for(file, path, format):
                glossed.check(file, path)
            else:
                corpus.reader_of(file, path, format, lenient=True, bulk=True)
        except InputError as error:
            return error
    return None


def read_sentences(
    path: StrPath, format: Format, segmenter: Segmenter | None, for_people: bool = False
) -> Iterator[Sentence | InputError]:
    """Yield each sentence of a file of raw text, or the error that makes it unreadable.

    Text `for_people` to annotate is read as `parse` reads it: errors are raised, and sentences get
    the same IDs.
    """
    with open_input(path) as file:
        if glossed := interlinear.reader_for(file, path, format):
            yield from glossed.sentences(file, path, {})
            return
        reader = corpus.reader_of(
            file, path, format, lenient=True, bulk=not for_people, segmenter=segmenter
        )
        for item in corpus.with_errors(reader):
            if for_people and isinstance(item, InputError):
                raise item
            yield item
