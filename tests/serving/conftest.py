import re
import time

import httpx
import pytest

from support import start_cli


@pytest.fixture(scope="session")
def server(model, tmp_path_factory):
    """The address of `treeling serve`, with one model under two names."""
    streams = [tmp_path_factory.mktemp("stream") / "file" for _ in range(3)]
    for stream in streams:
        stream.touch()
    process = start_cli(["serve", "-m", f"bg-tiny={model}", "-m", model, "--port", 0], streams)
    while not (address := re.search(r"http://\S+:\d+", streams[2].read_text())):
        assert process.is_alive(), streams[2].read_text()
        time.sleep(0.05)
    yield address[0]
    process.terminate()
    process.join()
    assert "Traceback" not in streams[2].read_text()


@pytest.fixture
def client(server):
    with httpx.Client(base_url=server, trust_env=False, timeout=60) as client:
        yield client
