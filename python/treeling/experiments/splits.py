"""This module takes training, dev and test sentences from a UD release, with no leak."""

import random
from pathlib import Path
from typing import NamedTuple

from treeling import corpus
from treeling._util.files import Paths
from treeling.corpus import Sentence
from treeling.corpus.treebank_files import language_code, part_of, treebank_files
from treeling.errors import InputError
from treeling.rawtext.keys import sentence_key
from treeling.training.folds import kfold

FOLDS = 8
OFFICIAL_RUNS = 5


class Split(NamedTuple):
    """A split holds the training, dev and test sentences of one run."""

    train: list[Sentence]
    dev: list[Sentence]
    test: list[Sentence]

    def few(self, shots: int, seed: int) -> "Split":
        """Return a split with that many training and dev sentences. Fewer are a subset of more."""
        train = random.Random(seed).sample(self.train, len(self.train))[:shots]
        dev = random.Random(seed).sample(self.dev, len(self.dev))[:shots]
        return Split(train, dev, self.test)


def ud_files(folders: Paths, part: str) -> dict[str, Path]:
    """Return the folders' files of one part, by the name of their treebank, such as `ug_udt`."""
    found: dict[str, Path] = {}
    for path in map(Path, treebank_files(folders, part)):
        if language_code(path) and part_of(path) == part:
            found.setdefault(path.name.partition("-ud-")[0], path)
    return found


def find_treebank(root: Path, name: str) -> dict[str, Path]:
    """Return the files of a treebank's own split under `root`, or else just its test file."""
    tests = ud_files(root, "test")
    if name not in tests:
        raise InputError(f"{root}: has no {name}-ud-test.conllu. Name a folder of UD treebanks.")
    try:
        dev = ud_files(root, "dev")[name]
        return {"train": ud_files(root, "train")[name], "dev": dev, "test": tests[name]}
    except (InputError, KeyError):  # no treebank has that part, or this one lacks it
        return {"test": tests[name]}


def make_splits(parts: dict[str, Path]) -> list[Split]:
    """Return a treebank's own split for each of five seeds, or else its test file's folds."""
    if len(parts) == len(Split._fields):
        split = Split(*(corpus.read_treebanks([parts[part]]) for part in Split._fields))
        return [_without_leaks(split)] * OFFICIAL_RUNS
    folds = kfold(corpus.read_treebanks([parts["test"]]), FOLDS, seed=0)
    runs = []
    for run in range(FOLDS):
        test, dev, *train = folds[run:] + folds[:run]
        runs.append(_without_leaks(Split([s for fold in train for s in fold], dev, test)))
    return runs


def _without_leaks(split: Split) -> Split:
    """Return the split with no sentence in two parts, which even official splits have.

    The test part stays whole.
    """
    scored = set(map(sentence_key, split.test))
    dev = [sentence for sentence in split.dev if sentence_key(sentence) not in scored]
    scored.update(map(sentence_key, dev))
    return Split([s for s in split.train if sentence_key(s) not in scored], dev, split.test)
