"""This module batches what all the clients have sent, for one worker to parse."""

import asyncio
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from treeling.corpus import Sentence
from treeling.parser import Parser

__all__ = ["MAX_WAIT_SECONDS", "Batcher", "Chunk", "ParseSettings"]

MAX_WAIT_SECONDS = 0.02


class ParseSettings(NamedTuple):
    """Chunks can share a batch only if they have the same settings."""

    parser: Parser
    keep: bool
    confidence: bool

    def run(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        """Parse a batch of sentences."""
        return self.parser.drafts(sentences, keep=self.keep, confidence=self.confidence)


class Chunk(NamedTuple):
    """A chunk is some of a request's sentences, with the future of their parses."""

    sentences: list[Sentence]
    result: asyncio.Future[list[Sentence]]


class Batcher:
    """The batcher collects the chunks of concurrent requests, and parses them together.

    A large batch costs much less a word than a small one, so chunks wait for the worker.
    """

    def __init__(self) -> None:
        self._waiting: dict[ParseSettings, list[Chunk]] = {}  # in the order of arrival
        self._expected, self._wait_seconds = 0, 0.0  # how many chunks to wait for, and how long
        self._has_enough = asyncio.Event()
        self._worker: asyncio.Task[None] | None = None
        self._thread = ThreadPoolExecutor(1, "parser")

    async def parse(self, settings: ParseSettings, sentences: list[Sentence]) -> list[Sentence]:
        """Return the parses of these sentences, once the worker has run their batch."""
        chunk = Chunk(sentences, asyncio.get_running_loop().create_future())
        self._waiting.setdefault(settings, []).append(chunk)
        if self._count() >= self._expected:
            self._has_enough.set()
        if not self._worker or self._worker.done():
            self._worker = asyncio.create_task(self._work())
        return await chunk.result

    async def _work(self) -> None:
        while self._waiting:
            # Clients that were just answered are about to ask again, and fill the batch.
            if self._count() < self._expected:
                self._has_enough.clear()
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._has_enough.wait(), self._wait_seconds)
            settings, started = next(iter(self._waiting)), time.monotonic()
            chunks = self._waiting.pop(settings)
            await self._answer(settings, chunks)
            self._expected = len(chunks) + self._count()
            self._wait_seconds = min(time.monotonic() - started, MAX_WAIT_SECONDS)

    def _count(self) -> int:
        return sum(map(len, self._waiting.values()))

    async def _answer(self, settings: ParseSettings, chunks: list[Chunk]) -> None:
        sentences = [sentence for chunk in chunks for sentence in chunk.sentences]
        try:
            loop = asyncio.get_running_loop()
            parsed = iter(await loop.run_in_executor(self._thread, settings.run, sentences))
        except Exception as error:
            for chunk in chunks:
                if len(chunks) > 1:  # only the one that is at fault may fail
                    await self._answer(settings, [chunk])
                elif not chunk.result.done():
                    chunk.result.set_exception(error)
            return
        for chunk in chunks:
            own = list(islice(parsed, len(chunk.sentences)))
            if not chunk.result.done():
                chunk.result.set_result(own)
