"""The `udify` recipe, scaled to about an hour of one core.

    python benches/udify_run.py FOLDER

Trains on five treebanks, and scores their held-out sentences, Breton and Faroese. FOLDER gets the
model and its history. The same command goes on where it was stopped.
"""

import logging
import os
import sys
from itertools import islice
from pathlib import Path

import treeling
from treeling import corpus

DATA = Path(os.environ["TREELING_DATA"])
SOURCES = ["cy_ccg", "fr_gsd", "ga_idt", "is_pud", "no_nynorsk"]
UNSEEN = ["br_keb", "fo_oft"]
TRAIN_SENTENCES, HELD_OUT_SENTENCES, EPOCHS = 300, 20, 8
WATCHED_EVERY = 5  # scoring all of a test set at each epoch would take a fifth of the hour
METRICS = ["UPOS", "UFeats", "Lemmas", "UAS", "LAS"]


def main() -> None:
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    folder = Path(sys.argv[1])
    held_out = []
    for name in SOURCES:
        sentences = corpus.read(DATA / "sources" / f"{name}.conllu")
        corpus.write(islice(sentences, TRAIN_SENTENCES), folder / "train" / f"{name}.conllu")
        held_out += islice(sentences, HELD_OUT_SENTENCES)
    tests = {name: [*corpus.read(DATA / "udify" / f"{name}-ud-test.conllu")] for name in UNSEEN}
    corpus.write(held_out, folder / "watch" / "sources.conllu")
    for name, test in tests.items():
        corpus.write(test[::WATCHED_EVERY], folder / "watch" / f"{name}.conllu")
    parser = treeling.train(
        folder / "train",
        folder / "model",
        watch=folder / "watch",
        recipe="udify",
        settings={"training.epochs": EPOCHS},
        resume=True,
    )
    print("| treebank |", " | ".join(METRICS), "|\n" + "|---" * (len(METRICS) + 1) + "|")
    for name, gold in ({"sources, held out": held_out} | tests).items():
        scores = treeling.evaluate(gold, parser.annotate(gold))
        print(f"| {name} |", " | ".join(f"{scores[metric]:.1f}" for metric in METRICS), "|")


if __name__ == "__main__":
    main()
