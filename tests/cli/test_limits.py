"""The limits of docs/limits.md, each passed many times over, with little memory to spare."""

import gzip
import sys
from functools import partial

import numpy as np
import pytest

import faults
import tiny
from support import assert_refused, run_cli
from treeling import corpus, decode

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the cap is read from /proc")
CAP = partial(faults.cap_memory, 600 << 20)


@pytest.fixture(scope="module")
def inputs(tmp_path_factory, model, encoder):
    folder, n_words = tmp_path_factory.mktemp("large"), 50_000
    sentence = corpus.from_words(["a"] * n_words, 1).annotated(heads=range(n_words))
    corpus.write([sentence], folder / "long.conllu")
    # Joined gzip members are one file: here, a line of 4 GiB.
    (folder / "endless.conllu.gz").write_bytes(gzip.compress(b"a" * 2**22) * 2**10)
    (folder / "endless.gz").write_bytes(gzip.compress(b"\\tx a b\n" * 2**19) * 2**10)
    (folder / "large.toml").write_bytes(b"#" * 2**25)
    return {
        "LONG": folder / "long.conllu",
        "ENDLESS": folder / "endless.conllu.gz",
        "ENDLESS_TEXT": folder / "endless.gz",
        "RECIPE": folder / "large.toml",
        "MODEL": model,
        "ENCODER": encoder,
        "TRAIN": tiny.TRAIN,
    }


@pytest.mark.parametrize(
    ("command", "phrase"),
    [
        ("train LONG -o OUT", "limit is 2000"),
        ("parse LONG -m MODEL --keep", "over 2000 words"),
        ("view LONG", "over 2000 words"),
        ("bigram fit LONG -o OUT", "50000"),
        ("evaluate ENDLESS ENDLESS", "16 MiB"),
        ("parse ENDLESS -m MODEL --format words", "16 MiB"),
        ("translit TRAIN --scheme ENDLESS", "1 MiB"),
        ("train TRAIN -o OUT --recipe RECIPE", "1 MiB"),
        ("train TRAIN -o OUT --set context.size=100000", "8192"),
        ("train TRAIN -o OUT --encoder ENCODER --set context.size=8192", "out of memory"),
        ("import ENDLESS_TEXT", "256 MiB"),
        ("parse TRAIN -m MODEL --lexicon ENDLESS", "256 MiB"),
        ("select LONG -m MODEL", "too long"),
        ("bigram parse TRAIN -m ENDLESS", "not a bigram table"),
    ],
)
def test_it_is_refused(inputs, tmp_path, command, phrase):
    names = inputs | {"OUT": tmp_path / "out"}
    assert_refused(
        run_cli(*(names.get(word, word) for word in command.split()), prepare=CAP), phrase
    )


@pytest.mark.parametrize("function", ["mst", "eisner", "marginals"])
def test_a_decoder_refuses_without_copying(function):
    with pytest.raises(ValueError, match="100000"):
        getattr(decode, function)(np.broadcast_to(np.float32(0), (100_001, 100_001)))
