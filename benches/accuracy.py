"""Accuracy of a recipe on the benchmark languages, by what it is given beside the trees.

    python benches/accuracy.py --train train32 --score test
    python benches/accuracy.py --train train --raw --draws 0 --score test
    python benches/accuracy.py --languages glossed --given glosses forms dictionary --score test

Reads $TREELING_DATA/splits/ and field/splits/. Words are given, the draw is the seed, and training
sees no dev file. Finished runs are kept in --results, so a stopped benchmark goes on.
"""

import argparse
import json
import os
import statistics
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import product
from pathlib import Path

import treeling
from treeling import corpus
from treeling.corpus import BLANK, Sentence
from treeling.lexicon import Entry, Lexicon
from treeling.lexicon.keys import form_key
from treeling.model.folder import Model
from treeling.model.glosses import word_glosses
from treeling.rawtext.filtering import sample_raw
from treeling.recipes import Recipe, load_recipe, parse_assignment
from treeling.training.data import TrainingData
from treeling.training.finishing import finish_model
from treeling.training.fitting import fit_model
from treeling.training.languages import learn_segmenter
from treeling.training.vector_cache import CachingParser, EncoderCache

LANGUAGES = ["ug", "cu", "bxr", "myv", "am"]
GROUPS = {
    "splits": LANGUAGES,
    "glossed": ["arh", "bej", "ckt", "ctn", "gya", "hbo", "ruc", "say"],
    "plain": ["naq", "quc", "sjo", "yrl"],
}
GIVEN = {
    "glosses": "the files as they are",
    "forms": "no glosses",
    "taught": "glosses in training only",
    "dictionary": "no glosses, but those of the commonest forms of `train` as a dictionary",
    "types": "no glosses, but the UPOS of the forms that `select --types` takes from `train`",
    "untrained": "glosses, and the starter model",
}
METRICS = ["UPOS", "UFeats", "Lemmas", "UAS", "LAS"]
NOT_ANNOTATED = {"UFeats": {"arh", "ckt", "gya"}, "Lemmas": {"arh", "bej", "ckt"}}
DICTIONARY_FORMS = 500
SELECTED_TYPES = 200
CACHE = EncoderCache()

Scores = dict[str, float]


def split_of(language: str, draw: str) -> Path:
    folder = "splits" if language in LANGUAGES else "field/splits"
    return Path(os.environ["TREELING_DATA"], folder, language, draw)


def read(path: Path, *, glosses: bool) -> list[Sentence]:
    sentences = list(corpus.read(path))
    if glosses:
        return sentences
    return [
        each.annotated(misc=[*map(unglossed, each.misc)]).with_token_misc(
            [unglossed(misc) for _, _, misc in each.tokens]
        )
        for each in sentences
    ]


def unglossed(misc: str) -> str:
    return "SpaceAfter=No" if "SpaceAfter=No" in misc else BLANK


def labels_by_form(
    split: Path, labels_of: Callable[[Sentence], Sequence[str]]
) -> dict[str, Counter[str]]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for sentence in corpus.read(split / "train.conllu"):
        for form, label in zip(sentence.forms, labels_of(sentence), strict=True):
            counts[form_key(form)][label] += 1
    return counts


def gloss_dictionary(split: Path) -> Lexicon:
    """Return the commonest forms, each with its commonest gloss and nothing else."""
    counts = labels_by_form(split, word_glosses)
    commonest = sorted(counts, key=lambda form: -counts[form].total())[:DICTIONARY_FORMS]
    glosses = {form: counts[form].most_common(1)[0][0].partition("|")[0] for form in commonest}
    return Lexicon(Entry(form, gloss) for form, gloss in glosses.items() if gloss)


def selected_types(split: Path, model: Model) -> Lexicon:
    """Return the forms that `select --types` chooses, each with its commonest UPOS."""
    counts = labels_by_form(split, lambda sentence: sentence.upos)
    with tempfile.TemporaryDirectory() as scratch:
        text, table = Path(scratch, "text.conllu"), Path(scratch, "types.tsv")
        sentences = enumerate(corpus.read(split / "train.conllu"), 1)
        corpus.write((corpus.from_words(each.forms, str(n)) for n, each in sentences), text)
        treeling.select_types(text, CachingParser(model, CACHE), table, types=SELECTED_TYPES)
        forms = [entry.form for entry in Lexicon.load(table).entries]
    return Lexicon(Entry(form, upos=counts[form_key(form)].most_common(1)[0][0]) for form in forms)


@lru_cache(2)
def train(
    path: Path, recipe_json: str, raw: Path | None, glosses: bool, lexicon: Lexicon | None
) -> Model:
    """Do what `treeling.train` does, with one encoder for all runs."""
    recipe = Recipe.model_validate_json(recipe_json)
    data = TrainingData([read(path, glosses=glosses)], paths=[path], lexicon=lexicon)
    segmenter = learn_segmenter(data)
    if raw:
        data = replace(data, raw=sample_raw(raw, recipe.raw.words, [], segmenter))
    fitted = fit_model(data, recipe, data.provenance(recipe, int(path.parent.name)), CACHE)
    return finish_model(fitted, data, segmenter, CACHE)


@lru_cache(1)
def starter() -> Model:
    return treeling.load().model


def measure(split: Path, given: str, recipe_json: str, arguments: argparse.Namespace) -> Scores:
    raw = split.parents[2] / "raw" / f"{split.parent.name}.txt" if arguments.raw else None
    run = split / f"{arguments.train}.conllu", recipe_json, raw
    if given == "untrained":
        model = starter()
    elif given == "dictionary":
        model = train(*run, False, gloss_dictionary(split))
    elif given == "types":
        model = train(*run, False, selected_types(split, train(*run, False, None)))
    else:
        model = train(*run, given != "forms", None)
    gold = read(split / f"{arguments.score}.conllu", glosses=given in ("glosses", "untrained"))
    results = CachingParser(model, CACHE).predict_all(gold)
    return treeling.evaluate(gold, [each.sentence for each in results])


def print_table(runs: dict[str, list[Scores]], title: str = "language") -> None:
    def cell(metric: str, languages: Sequence[str]) -> str:
        scored = [runs[each] for each in languages if each not in NOT_ANNOTATED.get(metric, ())]
        means = [
            statistics.fmean(run[metric] for run in draw) for draw in zip(*scored, strict=True)
        ]
        spread = f" ± {statistics.stdev(means):.1f}" if len(means) > 1 else ""
        return f"{statistics.fmean(means):.1f}{spread}" if means else ""

    print(f"\n| {title} |", " | ".join(METRICS), "|")
    print("|---" * (len(METRICS) + 1) + "|")
    for name, languages in ({each: [each] for each in runs} | {"mean": [*runs]}).items():
        print(f"| {name} |", " | ".join(cell(metric, languages) for metric in METRICS), "|")


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--train", choices=["train16", "train32", "train"], default="train32")
    options.add_argument("--raw", action="store_true", help="give the language's raw text too")
    options.add_argument("--score", choices=["dev", "test"], default="dev")
    options.add_argument("--languages", nargs="+", default=["splits"], help=f"or {[*GROUPS]}")
    options.add_argument("--given", nargs="+", choices=GIVEN, default=["glosses"], help=str(GIVEN))
    options.add_argument("--draws", nargs="+", default=["0", "1", "2"])
    options.add_argument("--recipe", default="quick")
    options.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    options.add_argument(
        "--results", type=Path, help="a JSON file; delete it when the code changes"
    )
    arguments = options.parse_args()
    # Cross-validation only calibrates, and changes no label.
    settings = {"calibration.folds": 0} | dict(map(parse_assignment, arguments.set))
    recipe = load_recipe(arguments.recipe, settings).model_dump_json()
    languages = [each for name in arguments.languages for each in GROUPS.get(name, [name])]
    results = arguments.results
    finished = json.loads(results.read_text()) if results and results.exists() else {}
    tables: dict[str, dict[str, list[Scores]]] = defaultdict(lambda: defaultdict(list))
    for language, draw, given in product(languages, arguments.draws, arguments.given):
        key = repr((language, draw, given, arguments.train, arguments.raw, arguments.score, recipe))
        if key not in finished:
            finished[key] = measure(split_of(language, draw), given, recipe, arguments)
            if results:
                results.write_text(json.dumps(finished))
        tables[given][language].append(finished[key])
    for given, runs in tables.items():
        print_table(runs, GIVEN[given])


if __name__ == "__main__":
    main()
