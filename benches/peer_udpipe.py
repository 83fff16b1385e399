"""Accuracy of UDPipe 1 on the five benchmark languages, as a peer to compare with.

    python benches/peer_udpipe.py --models DIR
    python benches/peer_udpipe.py --models DIR --train train --languages ug --draws 0

Reads $TREELING_DATA/splits/LANGUAGE/DRAW/ and scores on its test file. The tagger and the parser
have their default options and see no heldout data or pretrained word vectors. Words are given and
tags are predicted. Trained models are kept in --models, so a stopped benchmark goes on.
"""

import argparse
import hashlib
import os
from pathlib import Path

from ufal import udpipe

import treeling
from accuracy import LANGUAGES, print_table


def trained_model(train: Path, models: Path, *, tokenizer: bool = False, options: str = "") -> Path:
    """A tagger and parser, or else a tokenizer. It is trained now unless `models` holds it."""
    # Named by content, because every split calls its training files the same.
    name = f"{train.stem}-{hashlib.sha256(train.read_bytes()).hexdigest()[:12]}"
    path = models / f"{name}{'-tokenizer' * tokenizer}{options}.udpipe"
    on, off = options or udpipe.Trainer.DEFAULT, udpipe.Trainer.NONE
    if path.exists():
        return path
    error = udpipe.ProcessingError()
    model = udpipe.Trainer.train(
        "morphodita_parsito",
        read_sentences(train),
        udpipe.Sentences(),  # heldout data
        *((on, off, off) if tokenizer else (off, on, on)),
        error,
    )
    check(error, train)
    models.mkdir(parents=True, exist_ok=True)
    # A stopped run must not leave half a model to be reused.
    partial = path.with_suffix(".partial")
    partial.write_bytes(model)
    return partial.replace(path)


def read_sentences(path: Path) -> udpipe.Sentences:
    reader = udpipe.InputFormat.newConlluInputFormat()
    reader.setText(path.read_text(encoding="utf-8"))
    sentences, error = udpipe.Sentences(), udpipe.ProcessingError()
    while reader.nextSentence(sentence := udpipe.Sentence(), error):
        sentences.append(sentence)
    check(error, path)
    return sentences


def check(error: udpipe.ProcessingError, path: Path) -> None:
    if error.occurred():
        raise RuntimeError(f"{path}: {error.message}")


def words_only(path: Path) -> str:
    """The file with LEMMA to DEPS blank, so that no gold label can reach a peer or its output."""
    rows = [line.split("\t") for line in path.read_text(encoding="utf-8").split("\n")]
    return "\n".join(
        "\t".join([*row[:2], *"_" * 7, row[9]] if len(row) == 10 else row) for row in rows
    )


def measure(train: Path, test: Path, models: Path) -> dict[str, float]:
    path = trained_model(train, models)
    model = udpipe.Model.load(str(path))
    if model is None:
        raise RuntimeError(f"{path}: is no UDPipe model. Delete it to train it again.")
    default, error = udpipe.Pipeline.DEFAULT, udpipe.ProcessingError()
    parsed = udpipe.Pipeline(model, "conllu", default, default, "conllu").process(
        words_only(test), error
    )
    check(error, test)
    return treeling.evaluate(test, treeling.corpus.from_text(parsed, "conllu"))


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--train", choices=["train16", "train32", "train"], default="train32")
    options.add_argument("--languages", nargs="+", default=LANGUAGES)
    options.add_argument("--draws", nargs="+", default=["0", "1", "2"])
    options.add_argument("--models", type=Path, required=True, metavar="DIR")
    arguments = options.parse_args()
    runs: dict[str, list[dict[str, float]]] = {}
    for language in arguments.languages:
        for draw in arguments.draws:
            split = Path(os.environ["TREELING_DATA"], "splits", language, draw)
            train, test = split / f"{arguments.train}.conllu", split / "test.conllu"
            runs.setdefault(language, []).append(measure(train, test, arguments.models))
    print_table(runs)


if __name__ == "__main__":
    main()
