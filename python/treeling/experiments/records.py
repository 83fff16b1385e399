"""This module keeps each finished run's outcome, so that a stopped experiment can go on."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from treeling._util import distributed
from treeling._util.files import open_output


def run_once(place: Path, run: Callable[[], object]) -> Any:
    """Return the JSON in PLACE.json, after writing the result of `run` there if it is missing."""
    record = Path(f"{place}.json")
    if not distributed.run_on_main(record.exists):
        outcome = run()
        distributed.run_on_main(lambda: _write(outcome, record))
    return json.loads(record.read_bytes())


def _write(outcome: object, record: Path) -> None:
    with open_output(record) as file:
        file.write(json.dumps(outcome).encode())
