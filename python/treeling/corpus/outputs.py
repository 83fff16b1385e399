"""This module writes a command's result without losing a person's work.

A file is replaced without `force` only if it holds drafts, or work that the new result has
too, or just what an earlier run wrote there. The last is known from a checksum in the cache.
"""

import hashlib
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import IO

from treeling import corpus
from treeling._util.files import (
    Paths,
    StrPath,
    cache_root,
    can_be_reread,
    check_output,
    is_regular_output,
    is_same_file,
    open_input,
    open_output,
)
from treeling.corpus import Sentence
from treeling.corpus.drafts import has_human_work, human_cells, is_draft
from treeling.errors import InputError

__all__ = ["Destination"]


class Destination:
    """A destination is the place of a command's result. Make it before reading the inputs.

    `keeps` is the input whose annotation the result carries over. It may be the output as well,
    unless it is among the `inputs`, which are never replaced.
    """

    def __init__(
        self,
        path: StrPath | None,
        inputs: Paths = None,
        *,
        force: bool = False,
        keeps: StrPath | None = None,
    ) -> None:
        check_output(path, inputs)
        self.path, self._keeps = path, keeps
        self._source = keeps or (inputs if isinstance(inputs, str | os.PathLike) else None)
        self._file = Path(path) if path is not None and is_regular_output(path) else None
        self._checksum = _checksum(self._file) if self._file else None
        self._is_in_place = keeps is not None and is_same_file(keeps, self._file)
        self._is_cleared = force or self._is_in_place

    def check(self) -> None:
        """Refuse before a long job, on the assumption that its result differs from the file."""
        if self._keeps is None:
            self._refuse_loss(None)
        elif can_be_reread(self._keeps):
            self._refuse_loss(Path(self._keeps))

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Open a file whose content becomes the output if the block succeeds and nothing is
        lost.
        """
        with open_output(self.path, before_replace=self._before_replace) as file:
            yield file

    def write(self, sentences: Iterable[Sentence]) -> None:
        """Write the sentences as the output, unless a person's work would be lost."""
        with self.open() as file:
            file.writelines(text.encode() for text in corpus.serialize(sentences))

    def _before_replace(self, staged: Path) -> None:
        assert self._file
        new = _checksum(staged)
        if new != self._checksum:
            self._refuse_loss(staged)
        if _checksum(self._file) not in (self._checksum, new, None):
            # With another ending, it is not trained on as one of its folder's treebanks.
            packing = self._file.suffix if self._file.suffix.lower() in (".gz", ".xz") else ""
            name = self._file.name.removesuffix(packing)
            places = (self._file.with_name(f"{name}.new{n}{packing}") for n in count(1))
            aside = next(place for place in places if not place.exists())
            shutil.copyfile(staged, aside)
            raise InputError(
                f"{self.path}: was changed while the command ran, so it is left as it is, and the "
                f"result is in {aside}. Use that, or run the command again."
            )
        with suppress(OSError, InputError), open_output(self._record_path()) as record:
            record.write(f"{new} {self._source_key()}".encode())

    def _refuse_loss(self, successor: Path | None) -> None:
        """Raise an error if replacing the file would lose a person's work.

        `successor` is a file with all the annotation that the result will carry over.
        """
        if self._is_cleared or not (self._file and self._checksum and self._file.exists()):
            return
        recorded = ["", ""]
        with suppress(OSError, ValueError):
            recorded = self._record_path().read_text(encoding="ascii").split(" ")
        is_untouched = recorded[0] == self._checksum
        at_risk = _sentences_at_risk(self._file, is_own_output=is_untouched)
        if at_risk is None and not is_untouched:
            raise InputError(
                f"{self.path}: exists already, and is not the untouched output of an earlier run. "
                "Choose a new name, or add --force."
            )
        is_copy = is_untouched and self._source_key() and recorded[1:] == [self._source_key()]
        if at_risk and not is_copy and (lost := _count_lost(at_risk, successor)):
            raise InputError(
                f"{self.path}: has {lost:,} sentence(s) that are not untouched drafts, and whose "
                "annotation or notes would be lost. Choose a new name, or add --force."
            )
        self._is_cleared = True

    def _record_path(self) -> Path:
        assert self._file
        return cache_root() / "outputs" / _path_key(self._file)

    def _source_key(self) -> str:
        """Return a key for the file that the output's annotation is copied from, or else ""."""
        if self._source is None or self._is_in_place or not can_be_reread(self._source):
            return ""
        return f"{'kept' if self._keeps else 'read'}:{_path_key(self._source)}"


def _path_key(path: StrPath) -> str:
    return hashlib.sha256(os.fsencode(Path(path).resolve())).hexdigest()


def _checksum(path: Path) -> str | None:
    """Return a file's SHA-256, or None if it is absent or empty."""
    if not (path.is_file() and path.stat().st_size):
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _sentences_at_risk(path: Path, *, is_own_output: bool) -> list[Sentence] | None:
    """Return the sentences that may have a person's work, or None if the file is no CoNLL-U.

    Even unannotated words may have been cut by hand, unless Treeling wrote the file.
    """
    found, is_empty = [], True
    try:
        for sentence in _read(path):
            is_empty = False
            if has_human_work(sentence) or not (is_own_output or is_draft(sentence)):
                found.append(sentence)
    except InputError:
        return None
    return None if is_empty else found


def _count_lost(sentences: list[Sentence], successor: Path | None) -> int:
    """Return how many of the sentences have work that the file `successor` lacks."""
    waiting: dict[tuple[str, ...], list[Sentence]] = {}
    for sentence in sentences:
        waiting.setdefault(tuple(sentence.forms), []).append(sentence)
    with suppress(InputError):  # it is no CoNLL-U
        for new in _read(successor) if successor else ():
            if versions := waiting.get(tuple(new.forms)):
                kept = set(human_cells(new))
                versions[:] = [old for old in versions if not kept.issuperset(human_cells(old))]
    return sum(map(len, waiting.values()))


def _read(path: Path) -> Iterator[Sentence]:
    with open_input(path) as file:
        yield from corpus.reader_of(file, path, "conllu", lenient=True, quiet=True)
