import re
import time
from contextlib import contextmanager

import httpx
import pytest

from support import start_cli


@pytest.fixture(scope="session")
def server(model, tmp_path_factory):
    """The address of `treeling serve`, with one model under two names."""
    with serving(model, tmp_path_factory.mktemp("streams")) as address:
        yield address


@pytest.fixture
def start_server(model, tmp_path):
    """Starts another server, in whose process a given function runs first."""
    return lambda prepare: serving(model, tmp_path, prepare)


@contextmanager
def serving(model, folder, prepare=None):
    streams = [folder / name for name in ("in", "out", "err")]
    for stream in streams:
        stream.touch()
    arguments = ["serve", "-m", f"bg-tiny={model}", "-m", model, "--port", 0]
    process = start_cli(arguments, streams, prepare)
    while not (address := re.search(r"http://\S+:\d+", streams[2].read_text())):
        assert process.is_alive(), streams[2].read_text()
        time.sleep(0.05)
    try:
        yield address[0]
    finally:
        process.terminate()
        process.join()
    assert "Traceback" not in streams[2].read_text()


@pytest.fixture
def client(server):
    with httpx.Client(base_url=server, trust_env=False, timeout=60) as client:
        yield client
