"""This module loads the models, opens the port and runs the server."""

import ipaddress
import socket
from collections.abc import Mapping
from pathlib import Path

import uvicorn
from fastapi.middleware.trustedhost import TrustedHostMiddleware

from treeling._util.files import Paths, StrPath, as_list, split_name
from treeling._util.progress import log
from treeling.errors import InputError
from treeling.parser import load
from treeling.server.app import make_app
from treeling.server.connections import MAX_CONNECTIONS, Connection

__all__ = ["serve"]


def serve(
    models: Paths = None,
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    encoder: StrPath | None = None,
    lexicon: Paths = None,
) -> None:
    """Serve until interrupted. Each model is a folder or a Hub name, perhaps after `NAME=`."""
    paths = _paths_by_name(models) or {"starter": None}
    with _listen(host, port) as listener:
        parsers = {
            name: load(path, encoder=encoder, lexicon=lexicon) for name, path in paths.items()
        }
        for parser in parsers.values():
            parser.parse(["ready"])  # the first call sets up the encoder's kernels
        app = make_app(parsers)
        address, port = listener.getsockname()[:2]
        shown = f"[{address}]" if ":" in address else address
        if ipaddress.ip_address(address).is_loopback:
            # Or a web page could reach us under its own name, by DNS rebinding.
            app.add_middleware(TrustedHostMiddleware, allowed_hosts=["localhost", host, shown])
        else:
            log.warning("warning: anyone who can reach %s may use this server", shown)
        log.info("Serving %s at http://%s:%d/", ", ".join(parsers), shown, port)
        # No access log, since the address of a GET request holds the user's text.
        config = uvicorn.Config(
            app,
            http=Connection,
            ws="none",
            log_level="warning",
            access_log=False,
            limit_concurrency=2 * MAX_CONNECTIONS,  # reached only if none is idle
            timeout_graceful_shutdown=5,
        )
        uvicorn.Server(config).run([listener])


def _paths_by_name(models: Paths) -> Mapping[str, str | None]:
    paths = {}
    for model in map(str, as_list(models)):
        name, path = split_name(model)
        name = name or Path(path).absolute().name
        if name in paths:
            raise InputError(f"two models are called {name!r}. Name each: --model NAME={path}")
        paths[name] = path
    return paths


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=MAX_CONNECTIONS)
    except (OSError, OverflowError) as error:
        message = f"cannot listen at {host}, port {port}: {error}. Choose another --host or --port."
        raise InputError(message) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener
