"""This module has the learned model: its probabilities, its best trees and its file."""

import io
import json
from collections.abc import Iterable
from typing import IO, Literal, Self

import numpy as np

from treeling import _core
from treeling._util.files import StrPath, display_name, open_input, open_output
from treeling.bigram.examples import AnySentence, as_corpus
from treeling.errors import InputError, ModelError

__all__ = ["FORMAT", "VERSION", "Table"]

FORMAT = "treeling bigram table"
VERSION = 1


class Table:
    """A table holds the probabilities of dependents, given a head word and a side.

    It is made by `fit` or `Table.load`.
    """

    def __init__(self, core: _core.bigram.Table) -> None:
        self._core = core

    def __len__(self) -> int:
        """Return the number of word pairs that have a count."""
        return len(self._core)

    def probability(
        self, head: str | None, dependent: str | None, side: Literal["left", "right"] = "right"
    ) -> float:
        """Return the probability that `head` takes `dependent` on this side of itself.

        A `head` of `None` is ROOT, and a `dependent` of `None` is the stop.
        """
        if side not in ("left", "right"):
            raise InputError(f"the side must be 'left' or 'right', not {side!r}.")
        return self._core.probability(head, side == "left", dependent)

    def parse(self, sentences: Iterable[AnySentence]) -> list[list[int]]:
        """Return the heads of each sentence's most probable projective tree, which has one root."""
        return self._core.parse(as_corpus(sentences, self._core))

    def save(self, path: StrPath) -> None:
        """Write the table to a path."""
        with open_output(path) as file:
            self.write(file)

    def write(self, file: IO[bytes]) -> None:
        """Write a NumPy `.npz` archive, whose members carry checksums."""
        core = self._core
        header = {
            "format": FORMAT,
            "version": VERSION,
            "smoothing": core.smoothing,
            "words": core.words,
        }
        encoded = np.frombuffer(json.dumps(header, ensure_ascii=False).encode(), np.uint8)
        tokens, pairs, counts = core.arrays()
        archive = io.BytesIO()  # which, unlike a .gz file, can seek
        np.savez(archive, header=encoded, tokens=tokens, pairs=pairs, counts=counts)
        file.write(archive.getbuffer())

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Read a table that `save` wrote."""
        name = display_name(path)
        with open_input(path) as file:
            try:
                if not file.peek(2).startswith(b"PK"):
                    raise ValueError("it is no archive")
                return cls(_read(file if file.seekable() else io.BytesIO(file.read()), name))
            except ModelError:
                raise
            except Exception as error:  # zipfile, NumPy and json have many between them
                raise ModelError(
                    f"{name}: is not a bigram table, or is damaged. "
                    "Name a file written by `treeling bigram fit`, or fit it again."
                ) from error


def _read(file: IO[bytes], name: str) -> _core.bigram.Table:
    with np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
        # What `write` stores is not compressed, so a small file cannot unpack to a huge one.
        if archive.zip is None or any(member.compress_type for member in archive.zip.infolist()):
            raise ValueError("it is compressed")
        if archive.zip.testzip() is not None:
            raise ValueError("a checksum is wrong")
        header = json.loads(archive["header"].tobytes())
        if header["format"] != FORMAT:
            raise ValueError("it is of another format")
        if header["version"] != VERSION:
            raise ModelError(
                f"{name}: has format version {header['version']}, and this Treeling reads "
                f"version {VERSION}. Upgrade Treeling, or fit the table again."
            )
        arrays = archive["tokens"], archive["pairs"], archive["counts"]
        return _core.bigram.Table(header["words"], header["smoothing"], *arrays)
