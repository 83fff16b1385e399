"""The starter model's scores on languages that it has never seen, with no training.

python benches/starter.py               # the scores
python benches/starter.py list FOLDER   # after retraining on FOLDER: note what it has seen
"""

import os
import sys
from pathlib import Path

import numpy as np

import treeling
from timing import print_header, print_row
from treeling.recipes import load_recipe
from treeling.training.data import read_annotated
from treeling.training.start import SEEN_SENTENCES, fingerprints
from treeling.training.vectors import CachingParser

METRICS = ["UPOS", "UAS", "LAS"]


def main() -> None:
    parser = CachingParser(treeling.load(), {})
    print_header("treebank", *METRICS)
    for name in ("fo_oft", "br_keb", "tl_trg", "yo_ytb"):
        path = Path(os.environ["TREELING_DATA"], "udify", f"{name}-ud-test.conllu")
        analyses = parser.analyse_all([*treeling.corpus.read(path)], with_arcs=False)
        scores = treeling.evaluate(path, [each.sentence for each in analyses])
        print_row(name, *(f"{scores[metric]:.1f}" for metric in METRICS))


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["list", folder]:
            sentences = read_annotated(load_recipe("starter"), folder).sentences
            np.save(SEEN_SENTENCES, np.unique(fingerprints(sentences)))
        case _:
            main()
