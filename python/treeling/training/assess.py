"""After training: how good the model is, and how sure it may be."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from treeling.batching import cut_chunks
from treeling.corpus import BLANK, Segmenter, Sentence, universal
from treeling.drafts import is_draft
from treeling.files import StrPath, display_name
from treeling.keys import all_fingerprints, sentence_key
from treeling.model.folder import Model
from treeling.model.privacy import anonymize
from treeling.model.record import SentenceSet, TreebankSize
from treeling.model.rows import with_xpos_tags
from treeling.parser import Analysis, Parser
from treeling.progress import log
from treeling.training.data import Data
from treeling.training.folds import distinct_sentences, held_out_parses
from treeling.training.gold import checked, scorable
from treeling.training.history import DEV, main_scores
from treeling.training.languages import own_xpos_tags
from treeling.training.start import manifest_of
from treeling.training.vectors import CachingParser

# Past this size a treebank is no longer being built by hand, so `select` need not know its pieces.
MOST_RESEGMENTED = 20_000
SAMPLE_WORDS = 2000
# The default curves were fitted to models that began as the starter.
TRUST_WITHOUT_STARTER = 0.15


def assessed(parser: Parser, data: Data, *, may_crossvalidate: bool = True) -> Parser:
    """The parser as it is published, with its calibration and the facts for its model card."""
    parser = _publishable(parser, data)
    reader, scores, inherited = CachingParser(parser, data.vectors), {}, parser.record
    learned = inherited.learned | _sentence_set(data.sentences, parser.segmenter)
    gold = scorable(data.dev, learned)
    if gold:
        name = f"{DEV}, which also chose the weights"
        analyses = reader.analyse_all(gold, with_arcs=False, confidence=True)
    elif may_crossvalidate and (folds := _affordable_folds(parser, data)):
        log.info("Cross-validating, to learn how sure the model may be")
        name = f"{folds}-fold cross-validation, whose models learned from less"
        parts = [*held_out_parses(data, parser.network.recipe, folds, parser.origin.seed)]
        gold, analyses = ([*chain(*side)] for side in zip(*parts, strict=True))
    if gold:
        trust = 1 if inherited.began_as_starter else TRUST_WITHOUT_STARTER
        parser.calibration = parser.calibration.refitted(_outcomes(gold, analyses), trust)
        scores[name] = main_scores(gold, analyses)
    elif sample := next(cut_chunks(checked(data.sentences), SAMPLE_WORDS), None):
        name = "its own training data, so far higher than on new text"
        scores[name] = main_scores(sample, reader.analyse_all(sample, with_arcs=False))
    for name, sentences in data.watched.items():
        if unseen := scorable(sentences, learned):
            analyses = reader.analyse_all(unseen, with_arcs=False)
            scores[Path(name).name] = main_scores(unseen, analyses)
    held_out = _sentence_set([*chain(data.dev, *data.watched.values())], parser.segmenter)
    facts = {
        "treebanks": tuple(map(_size, data.paths, data.train)),
        "raw_words": sum(map(len, data.raw)),
        "scores": scores,
        "learned": learned,
        "held_out": inherited.held_out | held_out,
    }
    parser.record = inherited.model_copy(update=facts)
    return parser


def _publishable(parser: Parser, data: Data) -> Parser:
    """Without other languages' XPOS tags, and without what would give its text away."""
    network = parser.network
    if data.paths and not data.teacher:
        network = with_xpos_tags(network, own_xpos_tags(data))
    has_start = any(ancestor.role == "start" for ancestor in parser.record.ancestors[:1])
    inherited = manifest_of(network.recipe.training.start).inheritable_spelling if has_start else ()
    raw = {sentence_key(s): s for s in chain(data.raw, filter(is_draft, data.sentences))}
    network, segmenter = anonymize(
        network, data.segmenter, checked(data.sentences), raw.values(), inherited
    )
    finished = Parser(Model(network, parser.origin, segmenter, record=parser.record))
    finished.history = parser.history
    return finished


def _sentence_set(sentences: Sequence[Sentence], segmenter: Segmenter | None) -> SentenceSet:
    """The sentences, and the pieces that the segmenter would cut them into in raw text."""
    pieces = all_fingerprints(sentences[:MOST_RESEGMENTED], segmenter)
    return SentenceSet.of(sentences) | SentenceSet.of_fingerprints(pieces)


def _size(path: StrPath, sentences: Sequence[Sentence]) -> TreebankSize:
    return TreebankSize(
        name=Path(display_name(path)).name,
        sentences=len(sentences),
        words=sum(map(len, sentences)),
        drafts=sum(map(is_draft, sentences)),
    )


def _affordable_folds(parser: Parser, data: Data) -> int:
    settings, encoder = parser.network.recipe.calibration, parser.network.encoder
    gold = checked(data.sentences)
    is_cheap = sum(map(len, gold)) <= settings.words and (not encoder or encoder.is_frozen)
    is_enough = len(distinct_sentences(gold)) >= 2 * settings.folds >= 4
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
