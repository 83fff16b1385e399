"""What the second reading changes: collisions in romanisation, and scores on retyped text.

    python benches/readings.py

Reads $TREELING_DATA/sources/, splits/ and field/. The starter parses, and nothing is trained.
"""

import os
from collections import Counter
from itertools import islice
from pathlib import Path

import treeling
from timing import print_header, print_row
from treeling import corpus, scoring
from treeling.model.folder import STARTER, Model, load_model
from treeling.translit import load_scheme, normalize, romanize

DATA = Path(os.environ["TREELING_DATA"])
READINGS = (1, 2)
ROMANISED = ["ar_pud", "fa_seraji", "th_pud", "te_mtg"]
SENTENCES = 100
# Development sets, each with what a keyboard may put in place of its letters.
RETYPED = {
    "splits/bxr": str.maketrans("аоһ", "aoh"),
    "field/splits/quc": str.maketrans("ʼ", "'"),
}


def colliding_share(name: str, reading: int) -> str:
    sentences = corpus.read(DATA / "sources" / f"{name}.conllu")
    words = [*{word.lower() for sentence in sentences for word in normalize(sentence.forms)}]
    counts = Counter(romanize(words, load_scheme(None, reading)))
    return f"{100 * sum(count for count in counts.values() if count > 1) / len(words):.1f}%"


def retyped(sentence: corpus.Sentence, letters: dict[int, int]) -> corpus.Sentence:
    rows = [line.split("\t") for line in str(sentence).splitlines() if line[:1].isdigit()]
    lines = ("\t".join([number, form.translate(letters), *rest]) for number, form, *rest in rows)
    return corpus.Sentence("\n".join(lines) + "\n")


def score(model: Model, gold: list[corpus.Sentence], reading: int) -> str:
    model.network.recipe = model.network.recipe.with_encoder(reading=reading)
    scores = scoring.evaluate(gold, treeling.Parser(model).annotate(gold), partial=True)
    return f"{scores['UPOS']:.1f} / {scores['LAS']:.1f}"


if __name__ == "__main__":
    print_header("distinct words that collide", "reading 1", "reading 2")
    for name in ROMANISED:
        print_row(name, *(colliding_share(name, reading) for reading in READINGS))
    print()
    print_header("UPOS / LAS", "reading 1", "reading 2")
    starter = load_model(STARTER)
    for name, letters in RETYPED.items():
        proper = [*islice(corpus.read(DATA / name / "0" / "dev.conllu"), SENTENCES)]
        typed = [retyped(sentence, letters) for sentence in proper]
        for label, gold in ((name, proper), (f"{name}, retyped", typed)):
            print_row(label, *(score(starter, gold, reading) for reading in READINGS))
