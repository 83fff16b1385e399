"""The rule decoder against choosing each column alone: valid drafts, accuracy and speed.

    python benches/rules.py drafts MODELS --score test    # 32-sentence models, kept in MODELS
    python benches/rules.py drafts starter --score test
    python benches/rules.py drafts MODELS --wide gub_tudet pcm_nsc
    python benches/rules.py speed MODEL FILE

`drafts` reads draw 0 of $TREELING_DATA/field/splits and /splits. Of a treebank in /wide, it trains
on the first 32 sentences and scores the next. Words are given. It needs `udtools`.
"""

import argparse
import logging
import os
import tempfile
from collections import Counter
from collections.abc import Iterator
from functools import partial
from operator import eq
from pathlib import Path

import numpy as np
from udtools import Validator

import treeling
from timing import best_seconds, print_header, print_row
from treeling import corpus
from treeling._util.batching import chunked
from treeling.corpus import Sentence
from treeling.parser import ParseResult
from treeling.training.vector_cache import CachingParser, EncoderCache

DATA = Path(os.environ["TREELING_DATA"])
MEASURES = ("invalid %", "UPOS", "LAS", "UPOS ECE", "LAS ECE")
VALIDATOR = Validator(lang="ud", level=3, output=None)


def languages(arguments: argparse.Namespace) -> Iterator[tuple[str, list, list]]:
    """Each language's name, its sentences to train on, and those to score."""
    for name in arguments.wide:
        sentences = [*corpus.read(DATA / "wide" / f"{name}.conllu")]
        yield name, sentences[:32], sentences[32:]
    for split in [] if arguments.wide else [*DATA.glob("field/splits/*"), *DATA.glob("splits/*")]:
        files = (split / "0" / f"{name}.conllu" for name in ("train32", arguments.score))
        yield split.name, *([*corpus.read(file)] for file in files)


def errors(sentences: list[Sentence]) -> set[tuple[str, str]]:
    """The validator's errors, each as a sentence's ID and the error's name."""
    with tempfile.TemporaryDirectory() as folder:
        corpus.write(sentences, path := Path(folder, "drafts.conllu"))
        incidents = VALIDATOR.validate_files([str(path)]).error_tracker
    return {(each.sentid, each.testid) for each in incidents if each.is_error()}


def bare(sentence: Sentence, number: int) -> Sentence:
    """The words and MISC, so that only the parser can be at fault."""
    blank, text = [corpus.BLANK] * len(sentence), corpus.text_of(sentence)
    cells = dict.fromkeys(("lemmas", "upos", "xpos", "feats", "deprels"), blank)
    comments = f"# sent_id = {number}\n# text = {text}\n"
    return sentence.without_graph().annotated(heads=[None] * len(blank), comments=comments, **cells)


def calibration_error(outcomes: list[tuple[float, bool]]) -> float:
    """The expected calibration error over ten bins of equal width, in points."""
    probabilities, is_right = np.array(outcomes).T
    gaps = np.bincount((probabilities * 10).astype(int).clip(max=9), probabilities - is_right)
    return 100 * np.abs(gaps).sum() / len(outcomes)


def labelled_arcs(sentence: Sentence) -> Iterator[tuple[int | None, str]]:
    return zip(sentence.heads, map(corpus.base_relation, sentence.deprels), strict=True)


def measure(gold: list[Sentence], results: list[ParseResult], causes: Counter) -> list[float]:
    parsed = [result.sentence for result in results]
    found, scores = errors(parsed), treeling.evaluate(gold, parsed)
    causes.update(name for _, name in found)
    tags, arcs = [], []
    for right, result in zip(gold, results, strict=True):
        parse, confidence = result.sentence, result.confidence
        tags += zip(confidence["upos"], map(eq, right.upos, parse.upos), strict=True)
        are_right = map(eq, labelled_arcs(right), labelled_arcs(parse))
        arcs += zip(confidence["deprels"], are_right, strict=True)
    invalid = 100 * len({sentence for sentence, _ in found}) / len(gold)
    return [invalid, scores["UPOS"], scores["LAS"], *map(calibration_error, (tags, arcs))]


def trained(folder: Path, sentences: list[Sentence]) -> treeling.Parser:
    if folder.exists():
        return treeling.load(folder)
    with tempfile.TemporaryDirectory() as scratch:
        corpus.write(sentences, path := Path(scratch, "train.conllu"))
        return treeling.train(path, folder, settings={"calibration.folds": 0}, lenient=True)


def drafts(arguments: argparse.Namespace) -> None:
    def print_pairs(name: str, size: int, row: np.ndarray) -> None:
        print_row(name, size, *(f"{alone:.1f} → {ruled:.1f}" for alone, ruled in row.T))

    print_header("language", "sentences", *MEASURES)
    starter = treeling.load() if arguments.models == "starter" else None
    rows, sizes, causes = [], [], (Counter(), Counter())
    for name, train, gold in sorted(languages(arguments)):
        gold = next(chunked(gold, arguments.words))
        model = (starter or trained(Path(arguments.models, name), train)).model
        cache = EncoderCache()
        alone, ruled = CachingParser(model, cache), CachingParser(model, cache)
        alone.decoder = None
        given = [bare(sentence, number) for number, sentence in enumerate(gold)]
        parses = (parser.predict_all(given, confidence=True) for parser in (alone, ruled))
        rows.append(np.array([*map(partial(measure, gold), parses, causes)]))
        sizes.append(len(gold))
        print_pairs(name, sizes[-1], rows[-1])
    print_pairs("mean", sum(sizes), np.mean(rows, 0))
    print("\nErrors that are left:", dict(causes[1].most_common()))


def speed(arguments: argparse.Namespace) -> None:
    model, sentences = treeling.load(arguments.model).model, [*corpus.read(arguments.file)]

    def parse(has_rules: bool) -> None:
        parser = treeling.Parser(model)  # a new one, which remembers no word
        parser.decoder = parser.decoder if has_rules else None
        parser.drafts(sentences)

    alone, ruled = best_seconds(
        partial(parse, False), partial(parse, True), rounds=arguments.rounds
    )
    n_words = sum(map(len, sentences))
    print_header("words a second, alone", "with the rules", "more time")
    print_row(f"{n_words / alone:,.0f}", f"{n_words / ruled:,.0f}", f"{ruled / alone - 1:.1%}")


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    commands = options.add_subparsers(required=True)
    command = commands.add_parser("drafts")
    command.set_defaults(run=drafts)
    command.add_argument("models", help="a folder for the models, or `starter`")
    command.add_argument("--score", choices=["dev", "test"], default="dev")
    command.add_argument("--wide", nargs="+", default=[], metavar="TREEBANK")
    command.add_argument("--words", type=int, default=2000, help="scored in each language")
    command = commands.add_parser("speed")
    command.set_defaults(run=speed)
    command.add_argument("model")
    command.add_argument("file")
    command.add_argument("--rounds", type=int, default=5)
    arguments = options.parse_args()
    logging.disable(logging.WARNING)  # of blank lemmas in the gold files
    arguments.run(arguments)


if __name__ == "__main__":
    main()
