"""This module writes sentences as CoNLL-U, or as CoNLL-U Plus if they were read from it."""

import pickle
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from treeling import _core
from treeling._util.files import StrPath, open_output
from treeling.corpus.sentences import Sentence, SentenceLike
from treeling.corpus.tokenlists import as_sentence

__all__ = ["serialize", "write"]


def write(sentences: Iterable[SentenceLike], path: StrPath | None) -> None:
    """Write UTF-8 with LF to `path`, or to standard output: all of it, or nothing."""
    converted: Iterable[Sentence] = map(as_sentence, sentences)
    if isinstance(sentences, Sequence):
        converted = list(converted)  # one header then serves sentences from different files
    with open_output(path) as file:
        file.writelines(text.encode() for text in serialize(converted))


def serialize(sentences: Iterable[Sentence]) -> Iterator[str]:
    """Yield the text of a file piece by piece. Unlike `str`, it keeps CoNLL-U Plus's columns."""
    if isinstance(sentences, Sequence) and any(item.declared_columns for item in sentences):
        yield from _as_conllu_plus(sentences)
        return
    remaining = iter(sentences)
    for sentence in remaining:
        if sentence.declared_columns:
            yield from _as_conllu_plus(chain([sentence], remaining))
        else:
            yield str(sentence)


def _as_conllu_plus(sentences: Iterable[Sentence]) -> Iterator[str]:
    # The header comes first, yet the last sentence may be the first to fill a column.
    # The sentences wait on disk, so that memory does not grow with the file.
    columns: list[str] = []
    count = 0
    with tempfile.TemporaryFile() as waiting:
        for sentence in sentences:
            columns = sentence.extend_columns(columns)
            pickle.dump(sentence, waiting)
            count += 1
        waiting.seek(0)
        yield _core.conllu.header_line(columns)
        for _ in range(count):
            yield pickle.load(waiting).in_columns(columns)
