"""Each job that processes can share. A test runs them alone, and as a script under torchrun."""

import sys
from pathlib import Path
from unittest.mock import patch

import tiny
import treeling
from treeling._util import distributed
from treeling.adapt import adapt
from treeling.augment import augment


def run(folder, encoder, model, raw):
    options = {"encoder": encoder, "dev": tiny.TEST}
    # Steps of one sentence leave the second process without a batch.
    settings = tiny.SETTINGS | tiny.NO_DROPOUT | {"training.batch_words": 20}
    treeling.train(tiny.TRAIN, folder / "quick", settings=settings, **options)
    settings = tiny.UDIFY | tiny.NO_DROPOUT
    treeling.train(
        tiny.TRAIN, folder / "udify", recipe="udify", watch=tiny.TEST, settings=settings, **options
    )
    adapt(raw, folder / "adapted", encoder=encoder, settings=tiny.ADAPT)
    parser = treeling.load(model)
    with (
        patch("treeling.parser.CHUNK_WORDS", 500),
        patch("treeling.augment.shards.SHARD_WORDS", 500),
    ):
        parser.parse_file(raw, folder / "parsed.conllu")
        augment(raw, parser, folder / "made.conllu", method="anchored")
    try:
        treeling.train(tiny.TRAIN, folder / "quick", settings=tiny.SETTINGS, **options)
    except treeling.InputError as error:
        if distributed.rank() == distributed.count() - 1:  # the first one found the fault
            (folder / "refusal").write_text(str(error))


if __name__ == "__main__":
    run(*map(Path, sys.argv[1:]))
