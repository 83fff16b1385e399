"""Helpers that tests of every part share."""

import io
import multiprocessing.forkserver
import os
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path
from unittest.mock import patch

import pytest

EXAMPLES = Path(__file__).parent.parent / "examples"


# A new process needs seconds to import these, so most are forked from one that has.
FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(["preloaded"])


def run_cli(*arguments, stdin=None, prepare=None, **environment):
    """Run `treeling` in another process, which is a wholly new one if `environment` is given."""
    arguments = [*map(str, arguments)]
    if environment:
        command, environment = (
            [sys.executable, "-m", "treeling", *arguments],
            os.environ | environment,
        )
        options = {"capture_output": True, "encoding": "utf-8", "check": False}
        return subprocess.run(command, input=stdin, env=environment, **options)
    with tempfile.TemporaryDirectory() as scratch:
        streams = [Path(scratch, name) for name in ("in", "out", "err")]
        streams[0].write_bytes((stdin or "").encode())
        process = start_cli(arguments, streams, prepare)
        process.join()
        output = (stream.read_text(encoding="utf-8") for stream in streams[1:])
        return subprocess.CompletedProcess(arguments, process.exitcode, *output)


def start_cli(arguments, streams, prepare=None):
    """`streams` are the paths of the standard streams, and `prepare` runs first in the process."""
    with patch.dict(
        os.environ, PYTHONPATH=os.pathsep.join([str(Path(__file__).parent), *sys.path])
    ):
        multiprocessing.forkserver.ensure_running()
    process = FORKS.Process(target=_main, args=(arguments, streams, dict(os.environ), prepare))
    process.start()
    return process


def _main(arguments, streams, environment, prepare):
    from treeling.cli import main

    for descriptor, path in enumerate(streams):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT if descriptor else os.O_RDONLY), descriptor)
    sys.argv = ["treeling", *map(str, arguments)]
    os.environ.clear()
    os.environ.update(environment)
    if prepare:
        prepare()
    sys.stdin, sys.stdout = open(0, closefd=False), open(1, "w", closefd=False)  # noqa: SIM115
    main()


def assert_refused(result, *phrases):
    """The command failed with a clear message that holds each phrase, and wrote no result."""
    assert result.returncode != 0
    assert result.stdout == ""
    assert "Traceback" not in result.stderr
    for phrase in phrases:
        assert phrase in result.stderr


def benchmark_data():
    """The folder of public treebanks. Skips the test where there is none."""
    if "TREELING_DATA" not in os.environ:
        pytest.skip("TREELING_DATA is not set")
    return Path(os.environ["TREELING_DATA"])


def violations(path):
    """What the official validator says of a file at level 2; empty if it passes."""
    validator, report = _validator()
    report.seek(0)
    report.truncate()
    state = validator.validate_files([str(path)])
    return "" if state.passed() else report.getvalue() or str(state)


@cache
def _validator():
    from udtools import Validator

    report = io.StringIO()
    return Validator(lang="ud", level=2, output=report), report


def with_cells(text, change):
    """CoNLL-U in which `change(sentence number, cells)` has edited the cells of each word."""
    blocks = []
    for number, block in enumerate(text.strip("\n").split("\n\n")):
        rows = [line.split("\t") for line in block.split("\n")]
        for cells in rows:
            if cells[0].isdigit():
                change(number, cells)
        blocks.append("\n".join(map("\t".join, rows)) + "\n\n")
    return "".join(blocks)
