"""One worker that parses what all the clients have sent, together."""

import asyncio
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from treeling.corpus import Sentence
from treeling.parser import Parser

MOST_PATIENCE_SECONDS = 0.02


class Task(NamedTuple):
    """What pieces must share to be parsed together."""

    parser: Parser
    keep: bool
    confidence: bool

    def run(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        return self.parser.drafts(sentences, keep=self.keep, confidence=self.confidence)


class Piece(NamedTuple):
    sentences: list[Sentence]
    result: asyncio.Future[list[Sentence]]


class Batcher:
    """A large batch costs much less a word than a small one, so pieces wait for the worker."""

    def __init__(self) -> None:
        self._waiting: dict[Task, list[Piece]] = {}  # in the order of arrival
        self._expected, self._patience = 0, 0.0  # how many pieces to wait for, and how long
        self._has_enough = asyncio.Event()
        self._worker: asyncio.Task[None] | None = None
        self._thread = ThreadPoolExecutor(1, "parser")

    async def parse(self, task: Task, sentences: list[Sentence]) -> list[Sentence]:
        piece = Piece(sentences, asyncio.get_running_loop().create_future())
        self._waiting.setdefault(task, []).append(piece)
        if self._count() >= self._expected:
            self._has_enough.set()
        if not self._worker or self._worker.done():
            self._worker = asyncio.create_task(self._work())
        return await piece.result

    async def _work(self) -> None:
        while self._waiting:
            # Clients that were just answered are about to ask again, and fill the batch.
            if self._count() < self._expected:
                self._has_enough.clear()
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._has_enough.wait(), self._patience)
            task, started = next(iter(self._waiting)), time.monotonic()
            pieces = self._waiting.pop(task)
            await self._answer(task, pieces)
            self._expected = len(pieces) + self._count()
            self._patience = min(time.monotonic() - started, MOST_PATIENCE_SECONDS)

    def _count(self) -> int:
        return sum(map(len, self._waiting.values()))

    async def _answer(self, task: Task, pieces: list[Piece]) -> None:
        sentences = [sentence for piece in pieces for sentence in piece.sentences]
        try:
            loop = asyncio.get_running_loop()
            parsed = iter(await loop.run_in_executor(self._thread, task.run, sentences))
        except Exception as error:
            for piece in pieces:
                if len(pieces) > 1:  # only the one that is at fault may fail
                    await self._answer(task, [piece])
                elif not piece.result.done():
                    piece.result.set_exception(error)
            return
        for piece in pieces:
            own = [*islice(parsed, len(piece.sentences))]
            if not piece.result.done():
                piece.result.set_result(own)
