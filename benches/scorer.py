"""Scoring 20 MB of real parser output, beside the official scorer.

    python benches/scorer.py

Repeats the pair in $TREELING_DATA/format/eval/, whose tokenisation differs.
"""

import math
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from udtools import udeval

from timing import best_seconds, print_header, print_row
from treeling import scoring

GOLD_BYTES = 20_000_000


def compare(gold: str, system: str) -> None:
    official = {}

    def call_official() -> None:
        sides = map(udeval.load_conllu_file, (gold, system))
        official.update({name: 100 * score.f1 for name, score in udeval.evaluate(*sides).items()})

    def command(*start: object) -> None:
        subprocess.run([*map(str, start), gold, system], check=True, stdout=subprocess.DEVNULL)

    jobs = {
        "function": (call_official, lambda: scoring.evaluate(gold, system)),
        "command": (
            lambda: command(Path(sys.executable).with_name("udeval"), "--verbose"),
            lambda: command(sys.executable, "-m", "treeling", "evaluate"),
        ),
    }
    print_header("", "udtools, s", "Treeling, s", "ratio")
    for name, (run_official, run_ours) in jobs.items():
        (peer,) = best_seconds(run_official, rounds=1, clock=time.perf_counter)
        (ours,) = best_seconds(run_ours, rounds=5, clock=time.perf_counter)
        print_row(name, f"{peer:.1f}", f"{ours:.2f}", f"{peer / ours:.0f}×")
    if not scoring.evaluate(gold, system).items() <= official.items():
        raise SystemExit("the scores differ")


if __name__ == "__main__":
    folder = Path(os.environ["TREELING_DATA"]) / "format" / "eval"
    pair = [folder / "cs_pud-gold.conllu", *folder.glob("*udpipe*.conllu")]
    repeats = math.ceil(GOLD_BYTES / pair[0].stat().st_size)
    with tempfile.TemporaryDirectory() as scratch:
        for path in pair:
            Path(scratch, path.name).write_bytes(path.read_bytes() * repeats)
        compare(*(str(Path(scratch, path.name)) for path in pair))
