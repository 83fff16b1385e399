"""Romanisation: speed beside fast-unidecode, and agreement with the ScriptMix authors' data.

    python benches/romanize.py

Reads $TREELING_DATA/raw/ and $TREELING_DATA/romanisation/. Speed is in UTF-8 bytes of input.
"""

import os
import time
import unicodedata
from functools import partial
from pathlib import Path

from fast_unidecode import unidecode

from timing import best_seconds, print_header, print_row
from treeling import threads
from treeling.translit import romanize

DATA = Path(os.environ["TREELING_DATA"])
SCHEMES = ["ug", "cu", "bxr", "myv", "am"]
GENERAL_ONLY = ["ug", "hy", "mr", "ta"]


def on_threads(count: int, lines: list[str], scheme: str) -> None:
    threads.set_count(count)
    romanize(lines, scheme)


def print_speed(language: str, scheme: str) -> None:
    text = (DATA / "raw" / f"{language}.txt").read_text(encoding="utf-8")
    lines = text.split("\n")
    # Apart, because changing the number of threads starts a new pool.
    cells = []
    for count in (1, 2):
        ours = partial(on_threads, count, lines, scheme)
        peer, seconds = best_seconds(
            lambda: list(map(unidecode, lines)), ours, rounds=25, clock=time.perf_counter
        )
        cells += [f"{len(text.encode()) / 1e6 / taken:.0f}" for taken in (peer, seconds)]
        cells[-1] += f" ({peer / seconds:.1f}×)"
    print_row(language, scheme, cells[0], cells[1], cells[3])


def is_latin(text: str) -> bool:
    return all(unicodedata.name(c).startswith(("LATIN", "MODIFIER")) for c in text if c.isalpha())


def print_agreement(path: Path) -> None:
    pairs = [line.split("\t") for line in path.read_text(encoding="utf-8").splitlines()]
    kept = [(romanize(word, path.stem), latin) for word, latin in pairs if is_latin(latin)]
    same = sum(ours == unicodedata.normalize("NFC", latin) for ours, latin in kept)
    identical = sum(ours == latin for ours, latin in kept)
    shares = [f"{100 * count / len(kept):.2f}%" for count in (same, identical)]
    print_row(path.stem, len(pairs), len(kept), *shares)


if __name__ == "__main__":
    print_header("text", "scheme", "fast-unidecode, MB/s", "1 thread, MB/s", "2 threads, MB/s")
    for language in SCHEMES:
        print_speed(language, language)
    for language in GENERAL_ONLY:
        print_speed(language, "general")
    print()
    print_header("scheme", "pairs", "with a Latin reference", "equal in NFC", "equal as stored")
    for path in sorted((DATA / "romanisation").glob("*.tsv")):
        print_agreement(path)
