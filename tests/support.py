"""Helpers that tests of every part share."""

import io
import os
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parent.parent / "examples"


def run_cli(*arguments, stdin=None, **environment):
    """Run `treeling` in a new process."""
    return subprocess.run(
        [sys.executable, "-m", "treeling", *map(str, arguments)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        env=os.environ | environment,
        check=False,
    )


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
    from udtools import Validator

    report = io.StringIO()
    state = Validator(lang="ud", level=2, output=report).validate_files([str(path)])
    return "" if state.passed() else report.getvalue() or str(state)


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
