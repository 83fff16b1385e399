"""This module routes UDPipe's REST API, and a page that uses it."""

from collections.abc import Callable, Mapping
from importlib import resources
from typing import Any

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse, PlainTextResponse
from starlette.exceptions import HTTPException as StarletteHTTPException
from starlette.requests import ClientDisconnect

from treeling._util.batching import chunked
from treeling.corpus import Sentence
from treeling.errors import InputError
from treeling.parser import Parser
from treeling.server.batching import Batcher
from treeling.server.forms import read_parameters
from treeling.server.process import ProcessRequest

__all__ = ["CHUNK_WORDS", "FILES", "HEADERS", "MAX_REQUESTS", "SMALL_BYTES", "make_app"]

MAX_REQUESTS = 64
# A request is parsed in chunks of this size, so that a long one does not hold up the others.
CHUNK_WORDS = 1000
# Reading so little takes less time than handing it to another thread.
SMALL_BYTES = 10_000
HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; connect-src 'self'; "
    "style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'",
}
FILES = {"/": ("page.html", "text/html"), "/page.js": ("page.js", "text/javascript")}


def make_app(parsers: Mapping[str, Parser]) -> FastAPI:
    """Return an application that serves these models by name. The first is the default."""
    app = FastAPI(openapi_url=None)
    batcher = Batcher()
    active: set[Request] = set()

    @app.api_route("/models", methods=["GET", "POST"])
    async def models() -> Response:
        listed = {name: _capabilities(parser) for name, parser in parsers.items()}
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
            asked = await run(ProcessRequest, parameters, parsers)
            parsed = asked.sentences
            if asked.runs_tagger or asked.runs_parser:
                parsed = await parse(asked, request)
            return JSONResponse(await run(asked.reply, parsed), 200, HEADERS)
        finally:
            active.remove(request)

    async def parse(asked: ProcessRequest, request: Request) -> list[Sentence]:
        parsed: list[Sentence] = []
        for chunk in chunked(asked.sentences, CHUNK_WORDS):
            if parsed and await request.is_disconnected():
                raise ClientDisconnect
            parsed += await batcher.parse(asked.settings, chunk)
        return parsed

    for path, (name, kind) in FILES.items():
        app.get(path)(_file_route(name, kind))
    for error in (StarletteHTTPException, InputError, ClientDisconnect):
        app.add_exception_handler(error, _refuse)
    return app


async def _run_now(function: Callable[..., Any], *arguments: object) -> Any:
    return function(*arguments)


def _capabilities(parser: Parser) -> list[str]:
    network = parser.model.network
    capabilities = ["tokenizer"]
    if network.taggers:
        capabilities.append("tagger")
    if network.arcs:
        capabilities.append("parser")
    return capabilities


def _file_route(name: str, kind: str) -> Callable[[], Response]:
    content = resources.files(__package__).joinpath(name).read_bytes()
    return lambda: Response(content, 200, HEADERS, kind)


async def _refuse(_: Request, error: Exception) -> Response:
    """Return an error's reply in plain text, as UDPipe does."""
    if isinstance(error, StarletteHTTPException):
        headers = {**HEADERS, **(error.headers or {})}
        return PlainTextResponse(f"{error.detail}\n", error.status_code, headers)
    return PlainTextResponse(f"{error}\n", 400, HEADERS)
