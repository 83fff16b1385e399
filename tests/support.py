"""Helpers that tests of every part share."""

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
