import socket
import time
from contextlib import ExitStack
from itertools import cycle, islice

import httpx

from server.slow_server import SHORT_SECONDS, time_out_soon_and_parse_slowly
from treeling.server import connections

HEADERS = b"POST /process HTTP/1.1\r\nHost: localhost\r\nContent-Length: 30\r\n\r\n"
BODY = b"tokenizer&tagger&parser&data=a"
STALLS = [b"", HEADERS[:30], HEADERS + BODY[:5]]


def connect(address, beginning):
    client = socket.create_connection(("127.0.0.1", httpx.URL(address).port), timeout=5)
    client.sendall(beginning)
    return client


def test_stalled_clients_time_out_and_slow_requests_do_not(start_server):
    with start_server(time_out_soon_and_parse_slowly) as address, ExitStack() as stack:
        stalled = [stack.enter_context(connect(address, stall)) for stall in STALLS]
        slow = stack.enter_context(connect(address, HEADERS))
        for start in range(0, len(BODY), 3):
            time.sleep(SHORT_SECONDS / 8)
            slow.sendall(BODY[start : start + 3])
        assert slow.recv(12) == b"HTTP/1.1 200"
        assert [client.recv(1) for client in stalled] == [b""] * len(STALLS)


def test_idle_connections_make_room_for_a_new_client(server, client):
    with ExitStack() as stack:
        stalls = islice(cycle(STALLS), connections.MAX_CONNECTIONS + 4)
        first, *_ = [stack.enter_context(connect(server, stall)) for stall in stalls]
        assert client.get("/models").status_code == 200
        assert first.recv(1) == b""
