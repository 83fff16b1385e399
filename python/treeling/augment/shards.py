"""This module keeps parsed sentences on disk, a few thousand to a file.

A shard is named after all that decides its content, and written whole. So whatever a stopped job
left is either right or never looked at.
"""

import io
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from treeling import corpus
from treeling._util import distributed
from treeling._util.batching import chunked
from treeling._util.files import open_output, remove_work
from treeling._util.hashes import digest
from treeling._util.progress import log, progress_bar
from treeling.corpus import Sentence
from treeling.parser import Parser, ParseResult

SHARD_WORDS = 20_000


class Shards:
    """Shards are a folder of one parser's results, from which a stopped job can go on."""

    def __init__(self, folder: Path, parser: Parser, *, with_arcs: bool) -> None:
        self.folder, self.parser, self.with_arcs = folder, parser, with_arcs
        self._identity = parser.identity(), with_arcs

    def fill(self, sentences: Iterable[Sentence], label: str) -> list[Path]:
        """Parse what is not on disk yet, and return the shards' paths. Processes take turns."""
        paths, n_found = [], 0
        with progress_bar(label, "words", None) as bar:
            chunks = chunked(sentences, SHARD_WORDS)
            for path, n_words, was_found in distributed.shared_map(self._write, chunks):
                paths.append(path)
                n_found += was_found
                bar.update(n_words)
        if n_found:
            log.info("%s: %d of %d shards were parsed already", label, n_found, len(paths))
        return paths

    def read(self, paths: Sequence[Path]) -> Iterator[ParseResult]:
        """Yield the results that these shards hold, in order."""
        for path in paths:
            with np.load(path) as shard:
                text, arcs = shard["text"].tobytes().decode(), shard["arcs"].astype(np.float32)
            start = 0
            for sentence in corpus.from_text(text, "conllu", quiet=True):
                size = len(sentence) + 1
                own = arcs[start : start + size**2].reshape(size, size) if len(arcs) else None
                start += size**2
                yield ParseResult(sentence, own)

    def clear(self) -> None:
        """Remove the shards."""
        remove_work(self.folder, ".shard")

    def _write(self, chunk: list[Sentence]) -> tuple[Path, int, bool]:
        path = self.folder / f"{digest([self._identity, *chunk])[:32]}.shard"
        if not (was_found := _is_whole(path)):
            results = self.parser.predict(chunk, with_arcs=self.with_arcs)
            text = "".join(str(result.sentence) for result in results).encode()
            arcs = [result.arcs.ravel() for result in results if result.arcs is not None]
            packed = io.BytesIO()
            halves = np.concatenate(arcs or [np.empty(0, np.float32)]).astype(np.float16)
            np.savez(packed, text=np.frombuffer(text, np.uint8), arcs=halves)
            with open_output(path) as file:
                file.write(packed.getbuffer())
        return path, sum(map(len, chunk)), was_found


def _is_whole(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.testzip() is None
    except (OSError, zipfile.BadZipFile):
        return False
