"""How many planted slips `audit` has among its first findings.

    python benches/audit.py         # the published languages, through `treeling.audit`
    python benches/audit.py --fit   # refit the weights, on ten other languages

Each run plants 30 slips, five of each kind, in 120 sentences of a language. A slip is found if its
word and its column are among the first 60 findings.

Fitting needs many runs, so it does not cross-validate. It asks one model of 96 other sentences.
"""

import argparse
import json
import math
import os
import random
import tempfile
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import torch

import treeling
from timing import print_header, print_row
from treeling import auditing, corpus
from treeling.auditing.disagreement import add_disagreements
from treeling.auditing.evidence import Place
from treeling.auditing.faults import fault_findings, without_faults
from treeling.auditing.ranking import BIAS, collect_evidence, rank
from treeling.corpus import BLANK, COLUMN_NAMES, Sentence
from treeling.recipes import load_recipe
from treeling.rules import Rules
from treeling.training.data import TrainingData
from treeling.training.fitting import fit_model
from treeling.training.vector_cache import CachingParser, EncoderCache

PUBLISHED = ("myv", "quc", "say")
KINDS = {
    "UPOS": "upos",
    "head": "heads",
    "relation": "deprels",
    "feature": "feats",
    "lemma": "lemmas",
    "subtype": "deprels",
}
SENTENCES, SLIPS_OF_A_KIND, FINDINGS = 120, 5, 60
# These are in no benchmark, and the starter model has learned none of their languages.
FITTED = (
    *("akk_riao", "azz_itml", "egy_ujaen", "gub_tudet", "gv_cadhan", "ha_southernautogramm"),
    *("jv_csui", "krl_kkpp", "ota_dudu", "pcm_nsc"),
)
FITTED_PLANTINGS, LEARNED = 6, 96
WEIGHT_DECAY = 1.0


def misspelt(text: str, letters: str, generator: random.Random) -> str:
    """Return the text with a letter after its first left out, doubled, swapped or replaced."""
    at = generator.randrange(1, len(text))
    before, letter, after = text[:at], text[at], text[at + 1 :]
    changes = ("", 2 * letter, generator.choice(letters))
    swapped = before + after[:1] + letter + after[1:]
    return generator.choice([*(before + change + after for change in changes), swapped])


def slip(
    kind: str, sentence: Sentence, word: int, used: dict[str, list[str]], generator: random.Random
) -> str | int | None:
    """Return a wrong value for a cell. Wrong labels are drawn as often as the treebank has them."""
    cell, latin = getattr(sentence, KINDS[kind])[word], "abcdefghijklmnopqrstuvwxyz"
    if cell in (BLANK, None) or (KINDS[kind] in ("heads", "deprels") and not sentence.heads[word]):
        return None
    if kind == "head":  # a word nearby, as when a number is mistyped or an arc is dropped short
        head = cell + generator.choice([-3, -2, -1, -1, 1, 1, 2, 3])
        return head if 1 <= head <= len(sentence) else None
    if kind in ("UPOS", "relation"):
        return generator.choice(used[KINDS[kind]])
    if kind == "lemma":
        letters = generator.choice(used["lemmas"])
        return misspelt(cell, letters, generator) if len(cell) > 2 else None
    if kind == "subtype":
        base, _, subtype = cell.partition(":")
        return f"{base}:{misspelt(subtype, latin, generator)}" if len(subtype) > 1 else None
    pairs = cell.split("|")
    at = generator.randrange(len(pairs))
    name, _, value = pairs[at].partition("=")
    others = [pair for pair in used["pairs"] if pair.startswith(f"{name}=")]
    typed = f"{name}={misspelt(value, latin, generator)}" if len(value) > 1 else pairs[at]
    wrong = [generator.choice(others) for _ in range(4)]  # most of these are the same pair
    pairs[at] = generator.choice([f"{misspelt(name, latin, generator)}={value}", typed, *wrong])
    return "|".join(pairs)


def plant(clean: list[Sentence], seed: int) -> tuple[list[Sentence], dict[Place, str]]:
    """Return the sentences with slips in them, and the kind of each. Trees stay trees."""
    generator, sentences, planted = random.Random(seed), [*clean], {}
    used = {
        column: [
            cell for each in clean for cell in getattr(each, column) if cell not in (BLANK, "root")
        ]
        for column in ("upos", "deprels", "lemmas", "feats")
    }
    used["pairs"] = [pair for feats in used["feats"] for pair in feats.split("|")]
    words = [(number, word) for number, each in enumerate(clean) for word in range(len(each))]
    for kind, column in KINDS.items():
        for number, word in generator.sample(words, len(words)):
            if [*planted.values()].count(kind) == SLIPS_OF_A_KIND:
                break
            cells = getattr(sentences[number], column)
            wrong = slip(kind, sentences[number], word, used, generator)
            if wrong in (None, cells[word]) or any(p[:2] == (number, word) for p in planted):
                continue
            cells[word] = wrong
            changed = sentences[number].annotated(**{column: cells}, keep_graph=True)
            if not changed.arc_problems():
                sentences[number], planted[Place(number, word, column)] = changed, kind
    return sentences, planted


def measure(language: str, seed: int) -> list[object]:
    [path] = Path(os.environ["TREELING_DATA"]).glob(f"**/splits/{language}/0/test.conllu")
    sentences, planted = plant([*islice(corpus.read(path), SENTENCES)], seed)
    with tempfile.TemporaryDirectory() as scratch:
        corpus.write(sentences, path := Path(scratch, "planted.conllu"))
        suspects = treeling.audit(path)
    first = {(each.sent_id, each.word - 1, each.column) for each in suspects[:FINDINGS]}
    found = Counter(
        kind
        for (number, word, column, _), kind in planted.items()
        if (sentences[number].sent_id, word, COLUMN_NAMES[column]) in first
    )
    counts = [sum(map(len, sentences)), *(found[kind] for kind in KINDS)]
    return [*counts, f"{found.total()} of {len(planted)}", len(suspects)]


def plantings(treebank: str, cache: EncoderCache) -> Iterator[dict]:
    """Yield the evidence about 120 sentences of a treebank, with different slips each time."""
    path = Path(os.environ["TREELING_DATA"], "wide", f"{treebank}.conllu")
    read = [without_faults(each, "ud") for each in islice(corpus.read(path), SENTENCES + LEARNED)]
    clean, data, recipe = read[:SENTENCES], TrainingData([read[SENTENCES:]]), load_recipe()
    parser = CachingParser(fit_model(data, recipe, data.provenance(recipe, 0), cache).model, cache)
    for seed in range(FITTED_PLANTINGS):
        sentences, planted = plant(clean, seed)
        valid = [without_faults(sentence, "ud") for sentence in sentences]
        rules = Rules.learn(valid)
        evidence = collect_evidence(valid, rules)
        add_disagreements(parser, dict(enumerate(valid)), evidence)
        faults = fault_findings(sentences, "ud")
        yield {
            "clean": clean,
            "sentences": valid,
            "planted": planted,
            "rules": rules,
            "evidence": evidence,
            "faults": faults,
        }


def is_slip(run: dict, place: Place) -> bool:
    if place._replace(feature="") not in run["planted"]:
        return False
    old, new = (run[side][place.sentence].feats[place.word] for side in ("clean", "sentences"))
    added = set(new.split("|")) - set(old.split("|"))
    return not place.feature or any(pair.startswith(f"{place.feature}=") for pair in added)


def fit_column(runs: list[dict], column: str) -> dict[str, float]:
    """Return the weights of a logistic regression, from every slip and a sample of the rest."""
    generator, share, rows = random.Random(0), 0.25, []
    for run in runs:
        for place, evidence in run["evidence"].items():
            if place.column == column:
                is_planted = is_slip(run, place)
                if is_planted or generator.random() < share:
                    rows.append((evidence.features | {BIAS: 1}, is_planted))
    names = sorted({name for features, _ in rows for name in features})
    inputs = torch.tensor([[features.get(name, 0.0) for name in names] for features, _ in rows])
    targets = torch.tensor([float(is_planted) for _, is_planted in rows])
    weights = torch.zeros(len(names), requires_grad=True)
    optimizer = torch.optim.LBFGS([weights], max_iter=300, line_search_fn="strong_wolfe")
    decay = torch.tensor([0 if name == BIAS else WEIGHT_DECAY for name in names])

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        logits = inputs @ weights
        total = torch.nn.functional.binary_cross_entropy_with_logits(
            logits, targets, reduction="sum"
        )
        total = total + (decay * weights**2).sum()
        total.backward()
        return total

    optimizer.step(loss)
    fitted = dict(zip(names, weights.tolist(), strict=True))
    fitted[BIAS] += math.log(share)  # from the sample's odds to those of all cells
    return {name: round(weight, 2) for name, weight in fitted.items()}


def found_in(run: dict, weights: dict) -> Counter[str]:
    findings = run["faults"] + rank(run["sentences"], run["evidence"], run["rules"], weights)
    return Counter(
        run["planted"][f.place] for f in findings[:FINDINGS] if f.place in run["planted"]
    )


def fit() -> None:
    cache = EncoderCache()
    runs = {treebank: [*plantings(treebank, cache)] for treebank in FITTED}
    every_run = [run for own in runs.values() for run in own]
    weights = {column: fit_column(every_run, column) for column in sorted({*KINDS.values()})}
    # A misspelt tag of UD is invalid, so only relations show what a near-copy of a label is worth.
    weights["upos"] |= {n: w for n, w in weights["deprels"].items() if n.startswith("near-copy")}
    path = Path(auditing.__file__).with_name("weights.json")
    path.write_text(json.dumps(weights, indent=1) + "\n", encoding="utf-8")
    print_header("language", *KINDS, "found", "planted")
    for language, own in runs.items():
        found = sum((found_in(run, weights) for run in own), Counter[str]())
        counts = [
            *(found[kind] for kind in KINDS),
            found.total(),
            sum(len(r["planted"]) for r in own),
        ]
        print_row(language, *(f"{count / len(own):.1f}" for count in counts))


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--fit", action="store_true")
    options.add_argument("--languages", nargs="+", default=PUBLISHED)
    options.add_argument("--seed", type=int, default=0)
    arguments = options.parse_args()
    if arguments.fit:
        fit()
        return
    print_header("language", "words", *KINDS, "found", "listed")
    for language in arguments.languages:
        print_row(language, *measure(language, arguments.seed))


if __name__ == "__main__":
    main()
