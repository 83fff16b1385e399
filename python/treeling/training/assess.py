"""After training: how good the model is, and how sure it may be."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from treeling.batching import cut_chunks
from treeling.corpus import BLANK, Sentence, universal
from treeling.files import display_name
from treeling.keys import all_fingerprints
from treeling.model.card import Record, TreebankSize
from treeling.parser import Analysis, Parser
from treeling.progress import log
from treeling.training.data import Data
from treeling.training.folds import distinct_sentences, held_out_parses
from treeling.training.history import DEV, METRICS, main_scores
from treeling.training.vectors import CachingParser

# Past this size a treebank is no longer being built by hand, and `select` has --exclude.
MOST_REMEMBERED = 20_000
SAMPLE_WORDS = 2000
# The default curves were fitted to models that began as the starter.
TRUST_WITHOUT_STARTER = 0.15


def assessed(parser: Parser, data: Data, *, may_crossvalidate: bool = True) -> Parser:
    """Give a new parser its segmenter, its calibration, and the facts for its model card."""
    reader, scores = CachingParser(parser, data.vectors), {}
    gold: Sequence[Sentence] = data.dev
    if data.dev:
        name = f"{DEV}, which also chose the weights"
        analyses = reader.analyse_all(gold, with_arcs=False, confidence=True)
    elif may_crossvalidate and (folds := _affordable_folds(parser, data)):
        log.info("Cross-validating, to learn how sure the model may be")
        name = f"{folds}-fold cross-validation, whose models learned from less"
        parts = [*held_out_parses(data, parser.network.recipe, folds, parser.origin.seed)]
        gold, analyses = ([*chain(*side)] for side in zip(*parts, strict=True))
    if gold:
        trust = 1 if parser.record.is_from_starter else TRUST_WITHOUT_STARTER
        parser.calibration = parser.calibration.refitted(_outcomes(gold, analyses), trust)
        scores[name] = main_scores(gold, analyses)
    elif sample := next(cut_chunks(data.sentences, SAMPLE_WORDS), None):
        name = "its own training data, so far higher than on new text"
        scores[name] = main_scores(sample, reader.analyse_all(sample, with_arcs=False))
    for row in parser.history:  # the last of each stays
        if row["treebank"] != DEV:
            scores[Path(row["treebank"]).name] = {m: row[m] for m in METRICS if m in row}
    remembered = [*chain(data.sentences, data.dev, *data.watched.values())]
    parser.segmenter = data.segmenter
    parser.record = Record(
        treebanks=tuple(
            TreebankSize(
                name=Path(display_name(path)).name, sentences=len(own), words=sum(map(len, own))
            )
            for path, own in zip(data.paths, data.train, strict=True)
        ),
        raw_words=sum(map(len, data.raw)),
        is_from_starter=parser.record.is_from_starter,
        scores=scores,
        fingerprints=tuple(sorted(all_fingerprints(remembered[:MOST_REMEMBERED], data.segmenter))),
    )
    return parser


def _affordable_folds(parser: Parser, data: Data) -> int:
    settings, encoder = parser.network.recipe.calibration, parser.network.encoder
    is_cheap = sum(map(len, data.sentences)) <= settings.words and (
        not encoder or encoder.is_frozen
    )
    is_enough = len(distinct_sentences(data.sentences)) >= 2 * settings.folds >= 4
    return settings.folds if is_cheap and is_enough else 0


def _outcomes(
    gold: Iterable[Sentence], analyses: Iterable[Analysis]
) -> dict[str, list[tuple[float, bool]]]:
    outcomes = defaultdict(list)
    for sentence, (parsed, _, odds) in zip(gold, analyses, strict=True):
        for column, at, is_right in verdicts(sentence, parsed):
            if column in odds:
                outcomes[column].append((odds[column][at], is_right))
    return outcomes


def verdicts(gold: Sentence, parsed: Sentence) -> Iterator[tuple[str, int, bool]]:
    """For each annotated cell: its column, its word, and whether the parse agrees.

    A relation is judged only under the right head, and without its subtype.
    """
    sides = [zip(each.upos, each.heads, each.deprels, strict=True) for each in (gold, parsed)]
    for at, ((tag, head, relation), (new_tag, new_head, new_relation)) in enumerate(
        zip(*sides, strict=True)
    ):
        if tag != BLANK:
            yield "upos", at, tag == new_tag
        if head is not None:
            yield "heads", at, head == new_head
        if head and head == new_head and relation != BLANK:
            yield "deprels", at, universal(relation) == universal(new_relation)
