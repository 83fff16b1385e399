"""How well raw text is cut into sentences, tokens and words, beside Unicode's rules and UDPipe 1.

    python benches/segmentation.py --train train --score test
    python benches/segmentation.py --languages am --draws 0 --score test --udpipe DIR

Reads $TREELING_DATA/splits/LANGUAGE/DRAW/. The text is all the sentences as one paragraph.
UDPipe's tokenizer has its default options, and DIR keeps it.
"""

import argparse
import os
import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import treeling
from accuracy import LANGUAGES
from treeling import corpus

METRICS = ("Sentences", "Tokens", "Words")
Cutter = Callable[[str], list[corpus.Sentence]]


def udpipe_cutter(train: Path, models: Path) -> Cutter:
    from ufal import udpipe

    from peer_udpipe import trained_model

    model = udpipe.Model.load(str(trained_model(train, models, tokenizer=True)))
    none = udpipe.Pipeline.NONE
    return lambda text: corpus.from_text(
        udpipe.Pipeline(model, "tokenize", none, none, "conllu").process(text), "conllu"
    )


def measure(cut: Cutter, gold: list[corpus.Sentence]) -> list[float]:
    """Each metric's F1, then thousands of words a second."""
    text = " ".join(corpus.text_of(sentence) or "" for sentence in gold)
    started = time.process_time()
    sentences = cut(text)
    speed = sum(map(len, gold)) / (time.process_time() - started) / 1000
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
    arguments = options.parse_args()
    print("| language | method |", " | ".join(METRICS), "| thousand words a second |")
    print("|---" * 6 + "|")
    for language in arguments.languages:
        runs: dict[str, list[list[float]]] = {}
        for draw in arguments.draws:
            split = Path(os.environ["TREELING_DATA"], "splits", language, draw)
            train = split / f"{arguments.train}.conllu"
            segmenter = corpus.Segmenter.learn(list(corpus.read(train)))
            cutters: dict[str, Cutter] = {
                "rules": partial(corpus.from_text, quiet=True),
                "Treeling": partial(corpus.from_text, quiet=True, segmenter=segmenter),
            }
            if arguments.udpipe:
                cutters["UDPipe 1"] = udpipe_cutter(train, arguments.udpipe)
            gold = list(corpus.read(split / f"{arguments.score}.conllu"))
            for method, cut in cutters.items():
                runs.setdefault(method, []).append(measure(cut, gold))
        for method, draws in runs.items():
            means = (f"{statistics.fmean(values):.1f}" for values in zip(*draws, strict=True))
            print(f"| {language} | {method} |", " | ".join(means), "|")


if __name__ == "__main__":
    main()
