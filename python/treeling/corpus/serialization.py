"""Sentences as the text of one file: CoNLL-U, or CoNLL-U Plus if they were read from it."""

import pickle
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from treeling import _core


def serialize(sentences: Iterable[_core.conllu.Sentence]) -> Iterator[str]:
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


def _as_conllu_plus(sentences: Iterable[_core.conllu.Sentence]) -> Iterator[str]:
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
