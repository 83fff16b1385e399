"""This module closes connections that send nothing, so that they cannot shut other clients out."""

import asyncio

from uvicorn.protocols.http.h11_impl import H11Protocol

__all__ = ["IDLE_SECONDS", "MAX_CONNECTIONS", "Connection"]

MAX_CONNECTIONS = 256
IDLE_SECONDS = 10.0


class Connection(H11Protocol):
    """This HTTP connection is closed when its client stalls before or during a request.

    Uvicorn itself has a timeout only between a reply and the next request's first byte.
    """

    _timeout: asyncio.TimerHandle | None = None
    _last_active = 0.0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        if len(self.connections) >= MAX_CONNECTIONS:
            self._make_room()
        super().connection_made(transport)
        self._restart_timeout()

    def data_received(self, data: bytes) -> None:
        self._restart_timeout()
        super().data_received(data)

    def on_response_complete(self) -> None:
        self._restart_timeout()
        super().on_response_complete()

    def connection_lost(self, exc: Exception | None) -> None:
        if self._timeout:
            self._timeout.cancel()
        super().connection_lost(exc)

    def _waits_for_client(self) -> bool:
        return self.cycle is None or self.cycle.more_body or self.cycle.response_complete

    def _restart_timeout(self) -> None:
        if self._timeout:
            self._timeout.cancel()
        self._last_active = self.loop.time()
        self._timeout = self.loop.call_later(IDLE_SECONDS, self._close_if_idle)

    def _close_if_idle(self) -> None:
        if self._waits_for_client():
            self.transport.close()  # a reply that is still being sent is finished first

    def _make_room(self) -> None:
        """Drop the connection that has been idle longest, so that a new one need not wait."""
        idle = [c for c in self.connections if isinstance(c, Connection) and c._waits_for_client()]
        if idle:
            oldest = min(idle, key=lambda connection: connection._last_active)
            self.connections.discard(oldest)  # now, since the next client may already be here
            oldest.transport.abort()
