"""What confidence and `--keep` are worth, for 32-sentence models trained without a dev file.

    python benches/calibration.py --score test

The expected calibration error has ten bins of equal width, and is the mean over the draws.
The last columns are the UAS of a random half of the words, without and with the others' gold arcs.
"""

import argparse
import os
import random
from pathlib import Path

import numpy as np

import treeling
from accuracy import LANGUAGES
from timing import print_header, print_row
from treeling import corpus
from treeling.corpus import Sentence, base_relation
from treeling.corpus.confidence import read_confidence
from treeling.training.vector_cache import CachingParser


def calibration_error(probabilities: np.ndarray, are_right: np.ndarray) -> float:
    bins = np.minimum(probabilities * 10, 9).astype(int)
    return np.abs(np.bincount(bins, probabilities - are_right)).sum() / len(probabilities)


def column(sentences: list[Sentence], name: str) -> np.ndarray:
    cells = [cell for sentence in sentences for cell in getattr(sentence, name)]
    return np.array([*map(base_relation, cells)] if name == "deprels" else cells)


def measure(split: Path, scored: str, raw: bool) -> list[float]:
    text = split.parents[2] / "raw" / f"{split.parent.name}.txt" if raw else None
    trained = treeling.train(split / "train32.conllu", raw=text, seed=int(split.name))
    parser, gold = CachingParser(trained.model), list(corpus.read(split / f"{scored}.conllu"))
    parsed = [each.sentence for each in parser.predict_all(gold, confidence=True)]
    right = {c: column(gold, c) == column(parsed, c) for c in ("upos", "heads", "deprels")}
    right["deprels"] &= right["heads"]
    found = [*map(read_confidence, parsed)]
    errors = [calibration_error(np.concatenate([f[c] for f in found]), right[c]) for c in right]
    generator = random.Random(0)
    halves = [
        corpus.from_words(sentence.forms, 1).annotated(
            heads=[generator.choice([head, None]) for head in sentence.heads]
        )
        for sentence in gold
    ]
    is_open = np.array([head is None for sentence in halves for head in sentence.heads])
    kept = column(list(parser.annotate(halves, keep=True)), "heads") == column(gold, "heads")
    return [*errors, 100 * right["heads"][is_open].mean(), 100 * kept[is_open].mean()]


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--score", choices=["dev", "test"], default="dev")
    options.add_argument("--raw", action="store_true", help="give the language's raw text too")
    options.add_argument("--languages", nargs="+", default=LANGUAGES)
    options.add_argument("--draws", nargs="+", default=["0", "1", "2"])
    arguments = options.parse_args()
    print_header("language", "UposProb", "HeadProb", "DeprelProb", "UAS", "with --keep")
    rows = []
    for language in [*arguments.languages, "mean"]:
        folder = Path(os.environ["TREELING_DATA"], "splits", language)
        runs = (measure(folder / draw, arguments.score, arguments.raw) for draw in arguments.draws)
        rows.append(np.mean(rows if language == "mean" else [*runs], 0))
        print_row(
            language, *(f"{x:.3f}" for x in rows[-1][:3]), *(f"{x:.1f}" for x in rows[-1][3:])
        )


if __name__ == "__main__":
    main()
