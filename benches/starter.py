"""The starter model's scores on languages that it has never seen, with no training.

python benches/starter.py               # the scores
python benches/starter.py ship MODEL    # after retraining: make MODEL the starter
"""

import os
import sys
from pathlib import Path

import treeling
from timing import print_header, print_row
from treeling.model.folder import MODEL, STARTER
from treeling.training.vector_cache import CachingParser

METRICS = ["UPOS", "UAS", "LAS"]


def main() -> None:
    parser = CachingParser(treeling.load().model)
    print_header("treebank", *METRICS)
    for name in ("fo_oft", "br_keb", "tl_trg", "yo_ytb"):
        path = Path(os.environ["TREELING_DATA"], "udify", f"{name}-ud-test.conllu")
        results = parser.predict_all([*treeling.corpus.read(path)])
        scores = treeling.evaluate(path, [each.sentence for each in results])
        print_row(name, *(f"{scores[metric]:.1f}" for metric in METRICS))


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["ship", folder]:
            manifest, tensors = MODEL.read(Path(folder))
            record = manifest.record.model_copy(update={"has_starter_credit": True})
            MODEL.write(
                STARTER, manifest.model_copy(update={"record": record}), tensors, force=True
            )
        case _:
            main()
