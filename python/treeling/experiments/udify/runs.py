"""This module trains and scores the paper's models, and goes on where it was stopped."""

import random
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import chain, islice
from pathlib import Path

from treeling import bigram, corpus, scoring
from treeling._util import distributed
from treeling._util.files import Paths, StrPath
from treeling._util.hashes import digest
from treeling._util.progress import log
from treeling.augment.methods import Anchor, Method, PseudoLabeller, mark_artificial
from treeling.corpus import Sentence
from treeling.corpus.treebank_files import language_code, part_of, treebank_files
from treeling.errors import InputError
from treeling.experiments.choices import choose, find_raw
from treeling.experiments.records import run_once
from treeling.experiments.splits import ud_files
from treeling.experiments.udify import paper
from treeling.experiments.udify.tables import TREES, Result
from treeling.parser import ParseResult, load
from treeling.rawtext.filtering import FilterStats, SentenceFilter
from treeling.recipes import Recipe, load_recipe
from treeling.training.data import TrainingData, read_annotated
from treeling.training.fitting import fit_model
from treeling.training.run import is_finished, open_run
from treeling.training.vector_cache import CachingParser, EncoderCache

# Each row's method, and its sentences for each language.
ROWS: dict[str, tuple[Method, int]] = {
    "self": ("self", 300),
    "unsup": ("unsup", 300),
    "unsup+": ("unsup", 500),
    "anchored": ("anchored", 300),
}
PAPER_ROWS = ("self", "unsup", "unsup+")


def reproduce(
    treebanks: Paths,
    raw: StrPath,
    output: StrPath,
    *,
    methods: Sequence[str] = (),
    languages: Sequence[str] = (),
    runs: int = 1,
    other_sentences: int | None = None,
    raw_sentences: int | None = None,
    recipe: StrPath = "udify",
    encoder: StrPath | None = None,
    settings: Mapping[str, object] | None = None,
) -> list[Result]:
    """Return the chosen results, after running those that the folder `output` lacks.

    An empty choice means the paper's. `treebanks` are UD folders, and `raw` holds LANGUAGE.txt or a
    folder for each language. For a smaller scale, `other_sentences` limits each treebank of another
    language than the paper's eleven, and `raw_sentences` each language's text.
    """
    methods = choose("method", methods or PAPER_ROWS, ROWS)
    codes = choose("language", languages, paper.TREEBANKS)
    chosen = load_recipe(recipe, settings, encoder)
    data, tests = _read_treebanks(treebanks, codes, chosen, other_sentences)
    study = _Study(Path(output), chosen, data, tests)
    sentence_filter = SentenceFilter(sentence for test in study.tests.values() for sentence in test)
    for code in codes:
        stats, path = FilterStats(), find_raw(Path(raw), code)
        study.raw[code] = [*islice(sentence_filter.sentences(path, stats), raw_sentences)]
        stats.report(str(path))
    return [result for seed in range(runs) for result in study.run(seed, methods)]


def _read_treebanks(
    folders: Paths, codes: Sequence[str], recipe: Recipe, most: int | None
) -> tuple[TrainingData, dict[str, list[Sentence]]]:
    """Return the training data, and each treebank's test sentences."""

    def sample(path: StrPath, sentences: Sequence[Sentence]) -> list[Sentence]:
        if most is None or language_code(path) in paper.TREEBANKS:
            return [*sentences]
        return random.Random(0).sample(sentences, min(most, len(sentences)))

    def read(path: StrPath) -> list[Sentence]:
        return sample(path, read_annotated(recipe, path, lenient=True, may_be_empty=True).sentences)

    found = ud_files(folders, "test")
    wanted = [paper.TREEBANKS[code] for code in codes]
    if missing := [name for name in wanted if name not in found]:
        raise InputError(f"there is no {missing[0]}-ud-test.conllu. Name a folder of UD treebanks.")
    others = [name for name, path in found.items() if language_code(path) not in paper.TREEBANKS]
    tests = {name: test for name in (*wanted, *others) if (test := read(found[name]))}
    # Later releases have training data for the zero-shot languages.
    files = [
        file
        for file in treebank_files(folders, "train")
        if part_of(file) == "train" and language_code(file) not in paper.ZERO_SHOT
    ]
    if not files:
        raise InputError("there is no *-ud-train.conllu. Name a folder of UD treebanks.")
    watched = {name: tests[name] for name in wanted if name[:2] in paper.ZERO_SHOT}
    train = [treebank for treebank in map(read, files) if treebank]
    return TrainingData(train, watched=watched), tests


class _Study:
    """A study holds the data that all runs of one experiment share."""

    def __init__(
        self, folder: Path, recipe: Recipe, data: TrainingData, tests: dict[str, list[Sentence]]
    ) -> None:
        self.folder, self.recipe, self.data, self.tests = folder, recipe, data, tests
        self.cache = EncoderCache()
        self.raw: dict[str, list[Sentence]] = {}

    def run(self, seed: int, methods: Sequence[str]) -> list[Result]:
        """Return the results of the baseline and of each method, for one seed.

        Files are named after all that decides them, so that other runs can share the folder.
        """
        tests = (sentence for test in self.tests.values() for sentence in test)
        key = digest([self.data.provenance(self.recipe, seed), *tests])[:8]
        raw_key = digest([ROWS, Anchor(), *chain(*self.raw.values())])[:8]
        base = self.folder / f"baseline-{seed}-{key}"
        teacher = cache(lambda: self._train(self.data, seed, base))

        @cache
        def parsed(code: str) -> tuple[list[ParseResult], list[ParseResult]]:
            """Return the teacher's parses of the raw text and of the test set."""
            test = self.tests[paper.TREEBANKS[code]]
            predict = partial(teacher().predict_all, with_arcs="anchored" in methods)
            return predict(self.raw[code]), predict(test)

        def measure(row: str, place: Path) -> list[Result]:
            log.info("Run %d: %s", seed + 1, row)
            if row == "baseline":
                return self._score(teacher(), row, seed, {})
            labeller = PseudoLabeller(teacher(), *ROWS[row], seed)
            treebank = Path(f"{place}.conllu")
            if not distributed.run_on_main(treebank.exists):
                artificial = [
                    mark_artificial(tree, f"{code}-{number}", labeller.method)
                    for code in self.raw
                    for number, tree in enumerate(labeller.trees(parsed(code)[0].copy), 1)
                ]
                distributed.run_on_main(lambda: corpus.write(artificial, treebank))
            made = [*corpus.read(treebank)]
            trees = {
                paper.TREEBANKS[code]: self._tree_uas(labeller, code, *parsed(code))
                for code in self.raw
            }
            parser = self._train(replace(self.data, train=[*self.data.train, made]), seed, place)
            return self._score(parser, row, seed, trees)

        results = []
        for row in ("baseline", *methods):
            place = base if row == "baseline" else self.folder / f"{row}-{seed}-{key}-{raw_key}"
            rows = run_once(place, partial(measure, row, place))
            results += [Result(*fields) for fields in rows]
        return results

    def _train(self, data: TrainingData, seed: int, place: Path) -> CachingParser:
        provenance = data.provenance(self.recipe, seed)
        if is_finished(place, provenance):
            return CachingParser(load(place).model, self.cache)
        with open_run(place, resume=True, force=False) as run:
            model = fit_model(data, self.recipe, provenance, self.cache, run).model
            run.save(model)
        return CachingParser(model, self.cache)

    def _score(
        self, parser: CachingParser, row: str, seed: int, trees: dict[str, float]
    ) -> list[Result]:
        results = []
        for name, gold in self.tests.items():
            scores = _official_scores(gold, [each.sentence for each in parser.predict_all(gold)])
            if name in trees:
                scores[TREES] = trees[name]
            results.append(Result(row, seed, name, sum(map(len, gold)), scores))
        return results

    def _tree_uas(
        self, labeller: PseudoLabeller, code: str, raw: list[ParseResult], test: list[ParseResult]
    ) -> float:
        """Return the UAS of a method's own trees.

        Raw text has no gold trees, so the test set's words join it, for this figure alone.
        """
        heads = islice(labeller.heads([*raw, *test]), len(raw), None)
        decoded = map(bigram.with_heads, (each.sentence for each in test), heads)
        return _official_scores(self.tests[paper.TREEBANKS[code]], decoded)["UAS"]


def _official_scores(gold: Sequence[Sentence], system: Iterable[Sentence]) -> dict[str, float]:
    """Return `evaluate`'s scores, without its warning for a treebank that lacks a column."""
    comparison = scoring.Comparison(gold, system, partial=False, lenient=False)
    return scoring.f1_scores(comparison.scores())
