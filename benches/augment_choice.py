"""Which method of `augment` does best on dev, for languages with no training data.

The starter model labels 300 raw sentences of each of five languages. It is trained on those and on
a few sentences of each of its sources, and scored on a part of each language's dev set.
"""

import os
import statistics
from dataclasses import replace
from pathlib import Path

import treeling
from accuracy import LANGUAGES
from timing import print_header, print_row
from treeling import bigram, corpus
from treeling._util.batching import chunked
from treeling.augment.methods import Anchor, PseudoLabeller
from treeling.rawtext.filtering import sample_raw
from treeling.recipes import load_recipe
from treeling.training.data import TrainingData
from treeling.training.fitting import fit_model
from treeling.training.vector_cache import CachingParser

DATA = Path(os.environ["TREELING_DATA"])
RAW_WORDS, SOURCE_SENTENCES, SEEDS = 20_000, 8, 2
SETTINGS = {
    "heads.columns": ["upos", "heads", "deprels"],
    "training.epochs": 1,
    "training.batch_words": 512,
}
CHOICES = {
    "self": ("self", Anchor()),
    "unsup": ("unsup", Anchor()),
    "anchored, words": ("anchored", Anchor("word", 1, 10, 2, 1)),
    "anchored, suffixes": ("anchored", Anchor("suffix", 3, 300, 2, 1)),
    "anchored, tags": ("anchored", Anchor("tag", 3, 10, 2, 1)),
    "anchored, tags, best of 3": ("anchored", Anchor("tag", 3, 10, 2, 3)),
}


def read_dev(language: str) -> list[corpus.Sentence]:
    sentences = [*corpus.read(DATA / "splits" / language / "0" / "dev.conllu")]
    return sentences[::4] if language in ("ug", "cu") else sentences


def main() -> None:
    recipe = load_recipe(settings=SETTINGS)
    sources = [[*corpus.read(path)][:SOURCE_SENTENCES] for path in sorted(DATA.glob("sources/*"))]
    data = TrainingData([[sentence for source in sources for sentence in source]])
    starter = CachingParser(treeling.load().model)
    dev = {language: read_dev(language) for language in LANGUAGES}
    texts = (
        sample_raw(DATA / "raw" / f"{language}.txt", 10**6, (), None) for language in LANGUAGES
    )
    raw = [starter.predict_all(next(chunked(text, RAW_WORDS)), with_arcs=True) for text in texts]

    def retrained_uas(made: list[corpus.Sentence], seed: int) -> float:
        both = replace(data, train=[*data.train, made] if made else data.train)
        parser = CachingParser(
            fit_model(both, recipe, both.provenance(recipe, seed), starter.cache).model,
            starter.cache,
        )
        parsed = ([each.sentence for each in parser.predict_all(gold)] for gold in dev.values())
        return statistics.fmean(s["UAS"] for s in map(treeling.evaluate, dev.values(), parsed))

    def tree_uas(labeller: PseudoLabeller, text: list, gold: list[corpus.Sentence]) -> float:
        heads = [*labeller.heads([*text, *starter.predict_all(gold, with_arcs=True)])][len(text) :]
        return treeling.evaluate(gold, map(bigram.with_heads, gold, heads))["UAS"]

    print_header("method", "UAS of its trees", "UAS after training")
    print_row("none", "–", f"{statistics.fmean(retrained_uas([], s) for s in range(SEEDS)):.1f}")
    for name, (method, anchor) in CHOICES.items():
        labellers = [PseudoLabeller(starter, method, 300, seed, anchor) for seed in range(SEEDS)]
        trees = [tree_uas(labellers[0], *pair) for pair in zip(raw, dev.values(), strict=True)]
        after = [
            retrained_uas([tree for text in raw for tree in each.trees(text.copy)], each.seed)
            for each in labellers
        ]
        print_row(name, f"{statistics.fmean(trees):.1f}", f"{statistics.fmean(after):.1f}")


if __name__ == "__main__":
    main()
