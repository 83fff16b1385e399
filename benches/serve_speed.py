"""Sixteen clients on loopback against `treeling parse`, on the same text.

    python benches/serve_speed.py MODEL TEXT [LINES_A_REQUEST...]

TEXT has a sentence a line. The command's start-up is measured on one line, and left out.
"""

import json
import re
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from timing import print_header, print_row, run_command
from treeling import corpus

CLIENTS = 16


def rows(conllu: str) -> list[str]:
    """Without the comments, since each request numbers its own sentences."""
    return [line for line in conllu.split("\n") if line[:1].isdigit()]


def ask_all(address: str, texts: list[str]) -> tuple[float, str]:
    def ask(text: str) -> str:
        """With a light client, since it shares the server's processors."""
        if not hasattr(own, "connection"):
            own.connection = HTTPConnection(urlsplit(address).netloc)
        form = {"data": text, "tokenizer": "presegmented", "tagger": "", "parser": ""}
        own.connection.request("POST", "/process", urlencode(form).encode())
        return json.load(own.connection.getresponse())["result"]

    own, started = threading.local(), time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as pool:
        answers = "".join(pool.map(ask, texts))
    return time.perf_counter() - started, answers


def main(model: str, text: str, *sizes: str) -> None:
    lines = Path(text).read_text(encoding="utf-8").splitlines()
    with tempfile.TemporaryDirectory() as scratch:
        short, output = Path(scratch, "short.txt"), Path(scratch, "out.conllu")
        short.write_text(lines[0], encoding="utf-8")
        options = ["-m", model, "--format", "lines", "-o", output]
        start_up, whole = (run_command("parse", source, *options)[0] for source in (short, text))
        expected, n_words = output.read_text(encoding="utf-8"), sum(map(len, corpus.read(output)))
    print_header("interface", "words a second", "ratio", "lines that differ")
    print_row("command", f"{n_words / (whole - start_up):,.0f}", "1.00", "")
    command = [sys.executable, "-m", "treeling", "serve", "-m", model, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = next(m[0] for line in server.stderr if (m := re.search(r"http\S+", line)))
            for size in map(int, sizes or (1, 10)):
                texts = ["\n".join(lines[at : at + size]) for at in range(0, len(lines), size)]
                seconds, answers = ask_all(address, texts)
                differ = sum(a != b for a, b in zip(rows(expected), rows(answers), strict=True))
                speeds = f"{n_words / seconds:,.0f}", f"{(whole - start_up) / seconds:.2f}"
                print_row(f"server, {size} a request", *speeds, differ)
        finally:
            server.terminate()


if __name__ == "__main__":
    main(*sys.argv[1:])
