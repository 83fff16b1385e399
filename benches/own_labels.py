"""What the starter model is worth to a treebank whose labels are not UD's.

    python benches/own_labels.py --languages myv quc --score test

The treebanks are converted by rule to a scheme like SUD: function words head their phrases, and
the relations are SUD's. The tags get names that say nothing. Each model learns 32 sentences.
"""

import argparse
import os
import tempfile
from pathlib import Path

import treeling
from timing import print_header, print_row
from treeling import corpus
from treeling.corpus import Sentence, base_relation
from treeling.training.vector_cache import CachingParser

RELATIONS = {
    **dict.fromkeys(["nsubj", "csubj"], "subj"),
    **dict.fromkeys(["obj", "ccomp"], "comp:obj"),
    **dict.fromkeys(["advmod", "amod", "advcl", "nummod"], "mod"),
    **dict.fromkeys(["obl", "nmod"], "udep"),
    **{"iobj": "comp:obl", "xcomp": "comp:pred", "acl": "mod@relcl", "conj": "conj:coord"},
    "dep": "unk",
}
# What a function word's former head becomes under it.
COMPLEMENTS = {"cop": "comp:pred", "aux": "comp:aux", "case": "comp:obj", "mark": "comp:obj"}
STARTS = {"the starter": "starter", "scratch": ""}


def converted(sentence: Sentence) -> Sentence:
    """Return a sentence of UD with function words as heads, and with other labels."""
    heads, old = sentence.heads, [*map(base_relation, sentence.deprels)]
    relations = [RELATIONS.get(relation, relation) for relation in old]
    tops: dict[int, int] = {}  # by a content word's index, the word that now heads its phrase
    for kind, complement in COMPLEMENTS.items():
        for word, head in enumerate(sentence.heads):
            if old[word] == kind and head and old[head - 1] not in COMPLEMENTS:
                top = tops.get(head - 1, head - 1)
                heads[word], relations[word] = heads[top], relations[top]
                heads[top], relations[top], tops[head - 1] = word + 1, complement, word
    tags = [f"t{sum(ord(c) * at**2 for at, c in enumerate(tag, 1))}" for tag in sentence.upos]
    return sentence.without_graph().annotated(upos=tags, heads=heads, deprels=relations)


def measure(language: str, scored: str, start: str) -> str:
    [split] = Path(os.environ["TREELING_DATA"]).glob(f"**/splits/{language}/0")
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "train.conllu")
        corpus.write(map(converted, corpus.read(split / "train32.conllu")), path)
        settings = {"training.start": start, "calibration.folds": 0}
        parser = CachingParser(treeling.train(path, labels="own", settings=settings).model)
    gold = [*map(converted, corpus.read(split / f"{scored}.conllu"))]
    parsed = [each.sentence for each in parser.predict_all(gold)]
    scores = treeling.evaluate(gold, parsed, labels="own")
    return f"{scores['UPOS']:.1f} / {scores['LAS']:.1f}"


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--languages", nargs="+", default=["myv", "quc"])
    options.add_argument("--score", choices=["dev", "test"], default="dev")
    arguments = options.parse_args()
    print_header("language", *(f"UPOS / LAS from {name}" for name in STARTS))
    for language in arguments.languages:
        print_row(language, *(measure(language, arguments.score, each) for each in STARTS.values()))


if __name__ == "__main__":
    main()
