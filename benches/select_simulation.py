"""Active learning, simulated: `select` against random choice, at equal numbers of annotated words.

    python benches/select_simulation.py --score test

Each run starts from a draw's 32 sentences. The rest of its training data is the pool, and gold
annotation stands in for the annotator. A round adds as many words as 32 sentences have on average,
so three rounds reach the size of 128 sentences. Finished runs are kept in --results.
"""

import argparse
import json
import os
import random
import statistics
import tempfile
from pathlib import Path

import treeling
from accuracy import LANGUAGES
from treeling import corpus
from treeling.corpus import Sentence
from treeling.rawtext.keys import text_key
from treeling.training.vector_cache import CachingParser, EncoderCache

ROUNDS = 3
SETTINGS = {"heads.columns": ["upos", "heads", "deprels"], "calibration.folds": 0}


def simulate(split: Path, scored: str, method: str, scratch: Path) -> list[tuple[int, float]]:
    """The annotated words and the LAS, at the start and after each round."""
    annotated = list(corpus.read(split / "train32.conllu"))
    pool = {text_key(sentence): sentence for sentence in corpus.read(split / "train.conllu")}
    gold, seed = list(corpus.read(split / f"{scored}.conllu")), int(split.name)
    start, step = sum(map(len, annotated)), 32 * statistics.fmean(map(len, pool.values()))
    corpus.write(map(blanked, pool.values()), scratch / "pool.conllu")
    for sentence in annotated:
        pool.pop(text_key(sentence), None)
    curve, cache = [], EncoderCache()
    for done in range(ROUNDS + 1):
        corpus.write(annotated, scratch / "train.conllu")
        trained = treeling.train(scratch / "train.conllu", settings=SETTINGS, seed=seed)
        parser = CachingParser(trained.model, cache)
        parsed = [each.sentence for each in parser.predict_all(gold)]
        curve.append((sum(map(len, annotated)), treeling.evaluate(gold, parsed)["LAS"]))
        if done == ROUNDS:
            break
        room = round(start + (done + 1) * step) - curve[-1][0]
        if method == "select":
            order = [*map(text_key, treeling.select(scratch / "pool.conllu", parser, words=room))]
        else:
            order = random.Random(f"{seed} {done}").sample(list(pool), len(pool))
        for key in order:
            if len(pool[key]) > 2 * room:  # stop at whichever total is nearer
                break
            room -= len(pool[key])
            annotated.append(pool.pop(key))
    return curve


def blanked(sentence: Sentence) -> Sentence:
    columns = dict.fromkeys(("lemmas", "upos", "xpos", "feats", "deprels"), ["_"] * len(sentence))
    return sentence.annotated(**columns, heads=[None] * len(sentence))


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--score", choices=["dev", "test"], default="dev")
    options.add_argument("--languages", nargs="+", default=LANGUAGES)
    options.add_argument("--draws", nargs="+", default=["0", "1", "2"])
    options.add_argument("--results", type=Path, help="a JSON file")
    arguments = options.parse_args()
    results = arguments.results
    finished = json.loads(results.read_text()) if results and results.exists() else {}
    print("| language | choice | start |", " | ".join(f"round {n + 1}" for n in range(ROUNDS)), "|")
    print("|---" * (ROUNDS + 3) + "|")
    for language in arguments.languages:
        for method in ("random", "select"):
            curves = []
            for draw in arguments.draws:
                key = f"{language} {draw} {method} {arguments.score}"
                if key not in finished:
                    split = Path(os.environ["TREELING_DATA"], "splits", language, draw)
                    with tempfile.TemporaryDirectory() as scratch:
                        finished[key] = simulate(split, arguments.score, method, Path(scratch))
                    if results:
                        results.write_text(json.dumps(finished))
                curves.append(finished[key])
            means = (
                map(statistics.fmean, zip(*point, strict=True))
                for point in zip(*curves, strict=True)
            )
            cells = (f"{las:.1f} at {words:.0f}" for words, las in means)
            print(f"| {language} | {method} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
