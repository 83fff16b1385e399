"""Time of the public Python functions, on one sentence and on a whole treebank.

    python benches/functions.py TREEBANK MODEL

With a distilled MODEL, the time around the network shows.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import spacy

import treeling
from timing import best_seconds, print_header, print_row
from treeling import corpus
from treeling.spacy_component import Component


def jobs(gold: list[corpus.Sentence], model: str, scratch: Path) -> dict[str, Callable[[], object]]:
    parser, component, nlp = treeling.load(model), Component(model), spacy.blank("xx")
    texts = [corpus.text_of(sentence) for sentence in gold]
    text, blank = "\n\n".join(texts), [corpus.from_words(each.forms, 1) for each in gold]
    segmenter = corpus.Segmenter.learn(gold)
    return {
        "parser.annotate": lambda: [*parser.annotate(gold)],
        "with confidence": lambda: [*parser.annotate(gold, confidence=True)],
        "with keep": lambda: [*parser.annotate(blank, keep=True)],
        "parser.parse": lambda: parser.parse(text),
        "spaCy": lambda: [*component.pipe(map(nlp.make_doc, texts))],
        "Segmenter.learn": lambda: corpus.Segmenter.learn(gold),
        "corpus.from_text": lambda: corpus.from_text(text, segmenter=segmenter, quiet=True),
        "evaluate": lambda: treeling.evaluate(gold, gold),
        "break_down": lambda: treeling.break_down(gold, gold),
        "view.draw, text": lambda: treeling.view.draw(gold, scratch / "out.txt"),
        "view.draw, HTML": lambda: treeling.view.draw(gold, scratch / "out.html"),
    }


def main(treebank: str, model: str) -> None:
    gold = list(corpus.read(treebank))
    print_header("function", "one sentence, ms", "thousand words a second")
    with tempfile.TemporaryDirectory() as scratch:
        small, large = (jobs(part, model, Path(scratch)) for part in (gold[:1], gold))
        for name in small:
            [one] = best_seconds(small[name], rounds=5, clock=time.perf_counter)
            [whole] = best_seconds(large[name], rounds=2, clock=time.perf_counter)
            print_row(name, f"{1000 * one:.2f}", f"{sum(map(len, gold)) / whole / 1000:,.0f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
