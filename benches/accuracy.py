"""Accuracy of a recipe on the five benchmark languages.

    python benches/accuracy.py --train train32 --score test
    python benches/accuracy.py --train train --raw --draws 0 --score test

Reads $TREELING_DATA/splits/LANGUAGE/DRAW/. Words are given, the draw is the seed, and training
sees no dev file. Finished runs are kept in --results, so a stopped benchmark goes on.
"""

import argparse
import json
import os
import statistics
from pathlib import Path

import treeling
from treeling.recipes import load_recipe, parse_assignment
from treeling.training.vector_cache import CachingParser

LANGUAGES = ["ug", "cu", "bxr", "myv", "am"]


def measure(
    split: Path, arguments: argparse.Namespace, settings: dict[str, object]
) -> dict[str, float]:
    parser = treeling.train(
        split / f"{arguments.train}.conllu",
        raw=split.parents[2] / "raw" / f"{split.parent.name}.txt" if arguments.raw else None,
        recipe=arguments.recipe,
        settings=settings,
        seed=int(split.name),
    )
    gold = list(treeling.corpus.read(split / f"{arguments.score}.conllu"))
    # The draws of a language share their test set, which the cache then encodes once.
    results = CachingParser(parser.model).predict_all(gold)
    return treeling.evaluate(gold, [each.sentence for each in results])


def print_table(runs: dict[str, list[dict[str, float]]]) -> None:
    metrics = ["UPOS", "UFeats", "Lemmas", "UAS", "LAS"]
    print("| language |", " | ".join(metrics), "|")
    print("|---" * (len(metrics) + 1) + "|")
    overall = [
        {metric: statistics.fmean(run[metric] for run in draw) for metric in metrics}
        for draw in zip(*runs.values(), strict=True)
    ]
    for language, draws in (runs | {"mean": overall} if len(runs) > 1 else runs).items():
        cells = []
        for metric in metrics:
            values = [run[metric] for run in draws]
            spread = f" ± {statistics.stdev(values):.1f}" if len(values) > 1 else ""
            cells.append(f"{statistics.fmean(values):.1f}{spread}")
        print(f"| {language} |", " | ".join(cells), "|")


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--train", choices=["train16", "train32", "train"], default="train32")
    options.add_argument("--raw", action="store_true", help="give the language's raw text too")
    options.add_argument("--score", choices=["dev", "test"], default="dev")
    options.add_argument("--languages", nargs="+", default=LANGUAGES)
    options.add_argument("--draws", nargs="+", default=["0", "1", "2"])
    options.add_argument("--recipe", default="quick")
    options.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    options.add_argument(
        "--results", type=Path, help="a JSON file; delete it when the code changes"
    )
    arguments = options.parse_args()
    settings = dict(map(parse_assignment, arguments.set))
    recipe = load_recipe(arguments.recipe, settings).model_dump_json()
    results = arguments.results
    finished = json.loads(results.read_text()) if results and results.exists() else {}
    runs: dict[str, list[dict[str, float]]] = {}
    for language in arguments.languages:
        for draw in arguments.draws:
            key = f"{language} {draw} {arguments.train} {arguments.raw} {arguments.score} {recipe}"
            if key not in finished:
                split = Path(os.environ["TREELING_DATA"], "splits", language, draw)
                finished[key] = measure(split, arguments, settings)
                if results:
                    results.write_text(json.dumps(finished))
            runs.setdefault(language, []).append(finished[key])
    print_table(runs)


if __name__ == "__main__":
    main()
