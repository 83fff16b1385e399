"""How well raw text is cut into sentences, tokens and words, beside the rules and UDPipe 1.

    python benches/segmentation.py --train train --score test
    python benches/segmentation.py --languages am --draws 0 --score test --udpipe DIR

Reads $TREELING_DATA/splits/LANGUAGE/DRAW/. The text is all the sentences as one paragraph.
UDPipe's tokenizer has its default options, and DIR keeps it.
"""

import argparse
import os
import statistics
import time
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import treeling
from accuracy import LANGUAGES
from treeling import corpus
from treeling.model.privacy.segmenter import scrub_segmenter

METRICS = ("Sentences", "Tokens", "Words")
Cutter = Callable[[str], list[corpus.Sentence]]


def udpipe_cutter(train: Path, models: Path, options: str) -> Cutter:
    from ufal import udpipe

    from peer_udpipe import trained_model

    model = udpipe.Model.load(str(trained_model(train, models, tokenizer=True, options=options)))
    none = udpipe.Pipeline.NONE
    return lambda text: corpus.from_text(
        udpipe.Pipeline(model, "tokenize", none, none, "conllu").process(text), "conllu"
    )


def measure(cut: Cutter, gold: list[corpus.Sentence]) -> list[float]:
    """Each metric's F1, then thousands of words a second of processor time, at best."""
    text = " ".join(corpus.text_of(sentence) or "" for sentence in gold)
    seconds = min(timeit.repeat(lambda: cut(text), timer=time.process_time, repeat=9, number=1))
    sentences, speed = cut(text), sum(map(len, gold)) / seconds / 1000
    chains = [sentence.annotated(heads=range(len(sentence))) for sentence in sentences]
    scores = treeling.evaluate(gold, chains)
    return [*(scores[metric] for metric in METRICS), speed]


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--train", choices=["train16", "train32", "train"], default="train32")
    options.add_argument("--score", choices=["dev", "test"], default="dev")
    options.add_argument("--languages", nargs="+", default=LANGUAGES)
    options.add_argument("--draws", nargs="+", default=["0", "1", "2"])
    options.add_argument("--udpipe", type=Path, metavar="DIR")
    options.add_argument("--udpipe-options", default="", help="such as epochs=1, to time it only")
    arguments = options.parse_args()
    print("| language | method |", " | ".join(METRICS), "| thousand words a second |")
    print("|---" * 6 + "|")
    for language in arguments.languages:
        runs: dict[str, list[list[float]]] = {}
        for draw in arguments.draws:
            split = Path(os.environ["TREELING_DATA"], "splits", language, draw)
            train = split / f"{arguments.train}.conllu"
            annotated = list(corpus.read(train))
            segmenter = scrub_segmenter(corpus.Segmenter.learn(annotated), annotated)
            cutters: dict[str, Cutter] = {
                "rules": partial(corpus.from_text, quiet=True),
                "Treeling": partial(corpus.from_text, quiet=True, segmenter=segmenter),
            }
            if arguments.udpipe:
                cutters["UDPipe 1"] = udpipe_cutter(
                    train, arguments.udpipe, arguments.udpipe_options
                )
            gold = list(corpus.read(split / f"{arguments.score}.conllu"))
            for method, cut in cutters.items():
                runs.setdefault(method, []).append(measure(cut, gold))
        for method, draws in runs.items():
            means = (f"{statistics.fmean(values):.1f}" for values in zip(*draws, strict=True))
            print(f"| {language} | {method} |", " | ".join(means), "|")


if __name__ == "__main__":
    main()
