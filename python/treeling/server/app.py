"""UDPipe's REST API, and a page that uses it."""

from collections.abc import Callable, Mapping
from importlib import resources
from typing import Any

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse, PlainTextResponse
from starlette.exceptions import HTTPException as Refusal
from starlette.requests import ClientDisconnect

from treeling._util.batching import chunked
from treeling.corpus import Sentence
from treeling.errors import InputError
from treeling.parser import Parser
from treeling.server.forms import read_parameters
from treeling.server.job import Job
from treeling.server.queue import Batcher

MAX_REQUESTS = 64
# A request is parsed in pieces of this size, so that a long one does not hold up the others.
PIECE_WORDS = 1000
# Reading so little takes less time than handing it to another thread.
SMALL_BYTES = 10_000
HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; connect-src 'self'; "
    "style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'",
}
FILES = {"/": ("page.html", "text/html"), "/page.js": ("page.js", "text/javascript")}


def make_app(parsers: Mapping[str, Parser]) -> FastAPI:
    """Serves these models under these names. The first is the default."""
    app = FastAPI(openapi_url=None)
    batcher, active = Batcher(), set[Request]()

    @app.api_route("/models", methods=["GET", "POST"])
    async def models() -> Response:
        listed = {name: _abilities(parser) for name, parser in parsers.items()}
        return JSONResponse({"models": listed, "default_model": next(iter(parsers))}, 200, HEADERS)

    @app.api_route("/process", methods=["GET", "POST"])
    async def process(request: Request) -> Response:
        parameters = await read_parameters(request)
        if len(active) >= MAX_REQUESTS:
            busy = f"{MAX_REQUESTS} requests are waiting already. Try again later."
            raise HTTPException(429, busy, {"Retry-After": "5"})
        active.add(request)
        try:
            run = run_in_threadpool if len(parameters.get("data", b"")) > SMALL_BYTES else _run_now
            job = await run(Job, parameters, parsers)
            parsed = await parse(job, request) if job.tags or job.parses else job.sentences
            return JSONResponse(await run(job.reply, parsed), 200, HEADERS)
        finally:
            active.remove(request)

    async def parse(job: Job, request: Request) -> list[Sentence]:
        parsed: list[Sentence] = []
        for piece in chunked(job.sentences, PIECE_WORDS):
            if parsed and await request.is_disconnected():
                raise ClientDisconnect
            parsed += await batcher.parse(job.task, piece)
        return parsed

    for path, (name, kind) in FILES.items():
        app.get(path)(_file_route(name, kind))
    for error in (Refusal, InputError, ClientDisconnect):
        app.add_exception_handler(error, _refuse)
    return app


async def _run_now(function: Callable[..., Any], *arguments: object) -> Any:
    return function(*arguments)


def _abilities(parser: Parser) -> list[str]:
    network = parser.model.network
    return ["tokenizer", *["tagger"] * bool(network.taggers), *["parser"] * bool(network.arcs)]


def _file_route(name: str, kind: str) -> Callable[[], Response]:
    content = resources.files(__package__).joinpath(name).read_bytes()
    return lambda: Response(content, 200, HEADERS, kind)


async def _refuse(_: Request, error: Exception) -> Response:
    """In plain text, as UDPipe does."""
    if isinstance(error, Refusal):
        headers = {**HEADERS, **(error.headers or {})}
        return PlainTextResponse(f"{error.detail}\n", error.status_code, headers)
    return PlainTextResponse(f"{error}\n", 400, HEADERS)
