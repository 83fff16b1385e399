"""Floors under the default recipe's dev scores on Erzya, which the encoder has never seen."""

from itertools import islice

import pytest

import treeling
from support import benchmark_data
from treeling import corpus

DEV_SENTENCES = 100
# A small share of the raw text that the recipe would use.
SETTINGS = {
    "calibration.folds": 0,
    "raw.words": 30_000,
    "raw.labelled_words": 3000,
    "raw.steps": 20,
}


def dev_scores(raw=None):
    """Return the scores on the start of dev, after training on 32 sentences."""
    split = benchmark_data() / "splits" / "myv" / "0"
    parser = treeling.train(split / "train32.conllu", raw=raw, settings=SETTINGS)
    dev = list(islice(corpus.read(split / "dev.conllu"), DEV_SENTENCES))
    return treeling.evaluate(dev, parser.annotate(dev))


@pytest.fixture(scope="module")
def without_raw():
    return dev_scores()


def test_32_sentences_reach_the_floor(without_raw):
    assert without_raw["UPOS"] > 71  # measured: 73.4
    assert without_raw["LAS"] > 38  # measured: 40.5


def test_raw_text_raises_the_scores(without_raw):
    with_raw = dev_scores(benchmark_data() / "raw" / "myv.txt")
    assert with_raw["UPOS"] > max(73.5, without_raw["UPOS"])  # measured: 75.6
    assert with_raw["LAS"] > max(40, without_raw["LAS"])  # measured: 42.5
