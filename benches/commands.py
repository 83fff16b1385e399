"""Time and peak memory of each command: on one sentence, a usual input, and ten times that.

    python benches/commands.py TREEBANK [NAME...]

Inputs are the first sentences of TREEBANK, which needs 3,200. The cache holds the quantised
encoder, but no vectors.
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from timing import print_header, print_row, run_command
from treeling import corpus
from treeling._util.files import cache_root

# By name: the sentences of a usual input, the fewest that work, and the arguments.
COMMANDS = {
    "--help": (0, 0, "--help"),
    "train": (32, 1, "train GOLD -o model --force"),
    "parse": (100, 1, "parse TEXT -o out"),
    "parse --keep --confidence": (100, 1, "parse WORDS --keep --confidence -o out"),
    "select": (100, 1, "select TEXT -o out --force"),
    "augment": (100, 1, "augment TEXT -o out"),
    "crossval": (16, 2, "crossval GOLD -k 2"),
    "audit": (16, 2, "audit GOLD -k 2"),
    "distill": (32, 1, "distill TEXT -o student --force"),
    "adapt": (320, 150, "adapt TEXT -o encoder --steps 2 --force"),
    "evaluate": (320, 1, "evaluate GOLD GOLD"),
    "evaluate --details": (320, 1, "evaluate GOLD GOLD --details"),
    "view": (320, 1, "view GOLD -o out.html"),
    "translit": (320, 1, "translit GOLD -o out"),
    "analyze": (320, 1, "analyze GOLD"),
    "bigram fit": (320, 1, "bigram fit GOLD -o table --force"),
    "bigram parse": (320, 1, "bigram parse GOLD -m table -o out"),
}


def measure(arguments: str, sentences: list[corpus.Sentence]) -> str:
    corpus.write(sentences, "GOLD")
    corpus.write((corpus.from_words(each.forms, 1) for each in sentences), "WORDS")
    Path("TEXT").write_text("\n\n".join(corpus.text_of(each) for each in sentences), "utf-8")
    shutil.rmtree(cache_root() / "vectors", ignore_errors=True)
    seconds, _, gigabytes = run_command(*arguments.split())
    return f"{seconds:.2f} s, {gigabytes:.2f} GB"


def main(treebank: str, *names: str) -> None:
    sentences = list(corpus.read(treebank))
    print_header("command", "least input", "usual sentences", "usual input", "ten times that")
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ["TREELING_CACHE"] = str(Path(scratch, "cache"))
        measure("parse TEXT -o out", sentences[:1])  # which quantises the encoder
        for name in names or COMMANDS:
            usual, fewest, arguments = COMMANDS[name]
            least, *more = (measure(arguments, sentences[:n]) for n in (fewest, usual, 10 * usual))
            print_row(name, least, usual, *more)


if __name__ == "__main__":
    main(*sys.argv[1:])
