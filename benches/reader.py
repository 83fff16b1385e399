"""Reading CoNLL-U from Python, beside UDPipe's C++ reader.

    python benches/reader.py

Both read a file into a stream of sentences. Reads $TREELING_DATA.
"""

import logging
import os
from pathlib import Path

from ufal import udpipe

from timing import best_seconds, print_header, print_row
from treeling import corpus


def read_ours(paths: list[Path]) -> int:
    return sum(1 for path in paths for _ in corpus.read(path))


def read_udpipe(paths: list[Path]) -> int:
    reader, sentence, count = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentence(), 0
    for path in paths:
        reader.setText(path.read_text(encoding="utf-8"))
        while reader.nextSentence(sentence):
            count += 1
    return count


def print_speed(folder: Path) -> None:
    paths = sorted(folder.glob("*.conllu"))
    if read_ours(paths) != read_udpipe(paths):
        raise SystemExit(f"the readers disagree on the number of sentences in {folder}")
    megabytes = sum(path.stat().st_size for path in paths) / 1e6
    peer, ours = best_seconds(lambda: read_udpipe(paths), lambda: read_ours(paths), rounds=4)
    speeds = [f"{megabytes / seconds:.0f}" for seconds in (peer, ours)]
    print_row(folder.name, f"{megabytes:.0f}", *speeds, f"{peer / ours:.1f}×")


if __name__ == "__main__":
    logging.disable(logging.WARNING)  # one treebank is not in NFC
    print_header("treebanks", "MB", "UDPipe, MB/s", "Treeling, MB/s", "ratio")
    for name in ["scriptmix", "udify", "sources"]:
        print_speed(Path(os.environ["TREELING_DATA"]) / name)
