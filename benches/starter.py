"""This script scores the starter model on languages that it has never seen, with no training.

python benches/starter.py                    # the scores
python benches/starter.py ship MODEL         # after retraining: make MODEL the starter
python benches/starter.py meanings FILE...   # and then give it a meaning tagger
"""

import os
import sys
from collections import Counter, defaultdict
from pathlib import Path

import torch

import treeling
from timing import print_header, print_row
from treeling.model.folder import MODEL, STARTER
from treeling.model.glosses import read_gloss, word_glosses
from treeling.model.meanings import TAGS, embed_meanings
from treeling.training.vector_cache import CachingParser

METRICS = ["UPOS", "UAS", "LAS"]
STEPS, BATCH_WORDS, LEARNING_RATE, PENALTY = 2000, 256, 0.01, 1e-4
MAX_WORD_WEIGHT = 6  # a word counts as the root of its frequency, up to this


def main() -> None:
    parser = CachingParser(treeling.load().model)
    print_header("treebank", *METRICS)
    for name in ("fo_oft", "br_keb", "tl_trg", "yo_ytb"):
        path = Path(os.environ["TREELING_DATA"], "udify", f"{name}-ud-test.conllu")
        results = parser.predict_all([*treeling.corpus.read(path)])
        scores = treeling.evaluate(path, [each.sentence for each in results])
        print_row(name, *(f"{scores[metric]:.1f}" for metric in METRICS))


def tags_by_meaning(paths: list[str]) -> dict[str, Counter[str]]:
    """Count the tags of the treebanks' glosses or, in an unglossed one, of its lemmas and forms."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for path in paths:
        sentences = [*treeling.corpus.read(path)]
        is_glossed = sum(any(word_glosses(each)) for each in sentences) > len(sentences) / 2
        for each in sentences:
            words = zip(each.forms, each.lemmas, word_glosses(each), each.upos, strict=True)
            for form, lemma, gloss, tag in words:
                if is_glossed:
                    meanings = {read_gloss(gloss).meaning}
                else:  # glosses are seldom inflected, but for those like `went` and `children`
                    meanings = {lemma, form.lower() if tag != "PROPN" and form.isascii() else lemma}
                for meaning in meanings:
                    if any(map(str.isalpha, meaning)):
                        counts[meaning][tag] += 1
    return {meaning: counts[meaning] for meaning in sorted(counts)}


def add_meaning_tagger(paths: list[str]) -> None:
    """Fit a logistic regression from meanings to their tags, and store it in the starter."""
    by_meaning, encoder = tags_by_meaning(paths), treeling.load().model.network.encoder
    counts = torch.tensor([[own[tag] for tag in TAGS] for own in by_meaning.values()])
    totals = counts.sum(1, keepdim=True).clamp(min=1)
    targets = counts / totals * totals.sqrt().clamp(max=MAX_WORD_WEIGHT)
    inputs = embed_meanings([*by_meaning], encoder)
    mean = inputs.mean(0)
    torch.manual_seed(0)
    layer = torch.nn.Linear(len(mean), len(TAGS))
    optimizer = torch.optim.Adam(layer.parameters())
    for step in range(STEPS):
        rows = torch.randint(len(inputs), (BATCH_WORDS,))
        losses = -layer(inputs[rows] - mean).log_softmax(1) * targets[rows]
        optimizer.zero_grad()
        (losses.sum() / targets[rows].sum() + PENALTY * layer.weight.square().sum()).backward()
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - step / STEPS)
        optimizer.step()
    manifest, tensors = MODEL.read(STARTER)
    tensors["meaning_tagger.weight"] = layer.weight.detach()
    tensors["meaning_tagger.bias"] = (layer.bias - layer.weight @ mean).detach()
    vocabulary = manifest.vocabulary.model_copy(update={"tags_meanings": True})
    MODEL.write(
        STARTER, manifest.model_copy(update={"vocabulary": vocabulary}), tensors, force=True
    )


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["ship", folder]:
            manifest, tensors = MODEL.read(Path(folder))
            record = manifest.record.model_copy(update={"has_starter_credit": True})
            MODEL.write(
                STARTER, manifest.model_copy(update={"record": record}), tensors, force=True
            )
        case ["meanings", *paths]:
            add_meaning_tagger(paths)
        case _:
            main()
