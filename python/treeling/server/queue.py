"""One worker that parses what all the clients have sent, together."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import NamedTuple

from treeling.corpus import Sentence
from treeling.parser import Parser


class Task(NamedTuple):
    """What pieces must share to be parsed together."""

    parser: Parser
    keep: bool
    confidence: bool

    def run(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        analyses = self.parser.analyse(sentences, keep=self.keep, confidence=self.confidence)
        return [analysis.sentence for analysis in analyses]


class Piece(NamedTuple):
    sentences: list[Sentence]
    result: asyncio.Future[list[Sentence]]


class Batcher:
    """A large batch costs much less a word than a small one, so pieces wait for the worker."""

    def __init__(self) -> None:
        self._waiting: dict[Task, list[Piece]] = {}  # in the order of arrival
        self._worker: asyncio.Task[None] | None = None
        self._thread = ThreadPoolExecutor(1, "parser")

    async def parse(self, task: Task, sentences: list[Sentence]) -> list[Sentence]:
        piece = Piece(sentences, asyncio.get_running_loop().create_future())
        self._waiting.setdefault(task, []).append(piece)
        if not self._worker or self._worker.done():
            self._worker = asyncio.create_task(self._work())
        return await piece.result

    async def _work(self) -> None:
        while self._waiting:
            task = next(iter(self._waiting))
            await self._answer(task, self._waiting.pop(task))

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
