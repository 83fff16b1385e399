"""After training: how good the model is, and how sure it may be."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from treeling._util.batching import chunked
from treeling._util.files import StrPath, display_name
from treeling._util.progress import log
from treeling.corpus import BLANK, Segmenter, Sentence, base_relation
from treeling.corpus.drafts import is_draft
from treeling.model.folder import Model
from treeling.model.privacy.network import anonymize
from treeling.model.rows import with_xpos_tags
from treeling.model.summary import SentenceSet, TreebankSize
from treeling.parser import Parser, ParseResult
from treeling.rawtext.keys import all_fingerprints, sentence_key
from treeling.training.data import Data
from treeling.training.evaluator import DEV, main_scores
from treeling.training.folds import distinct_sentences, held_out_parses
from treeling.training.gold import checked, scorable
from treeling.training.languages import own_xpos_tags
from treeling.training.vector_cache import CachingParser
from treeling.training.warm_start import manifest_of

# Past this size a treebank is no longer being built by hand, so `select` need not know its pieces.
MOST_RESEGMENTED = 20_000
SAMPLE_WORDS = 2000
# The default curves were fitted to models that began as the starter.
TRUST_WITHOUT_STARTER = 0.15


def assessed(parser: Parser, data: Data, *, may_crossvalidate: bool = True) -> Parser:
    """The parser as it is published, with its calibration and the facts for its model card."""
    parser = _publishable(parser, data)
    reader, scores, inherited = CachingParser(parser, data.vectors), {}, parser.model.summary
    learned = inherited.learned | _sentence_set(data.sentences, parser.segmenter)
    gold = scorable(data.dev, learned)
    if gold:
        name = f"{DEV}, which also chose the weights"
        results = reader.predict_all(gold, with_arcs=False, confidence=True)
    elif may_crossvalidate and (folds := _affordable_folds(parser, data)):
        log.info("Cross-validating, to learn how sure the model may be")
        name = f"{folds}-fold cross-validation, whose models learned from less"
        parts = [
            *held_out_parses(data, parser.model.network.recipe, folds, parser.model.provenance.seed)
        ]
        gold, results = ([*chain(*side)] for side in zip(*parts, strict=True))
    if gold:
        trust = 1 if inherited.began_as_starter else TRUST_WITHOUT_STARTER
        calibration = parser.model.calibration.refitted(_outcomes(gold, results), trust)
        parser.model = replace(parser.model, calibration=calibration)
        scores[name] = main_scores(gold, results)
    elif sample := next(chunked(checked(data.sentences), SAMPLE_WORDS), None):
        name = "its own training data, so far higher than on new text"
        scores[name] = main_scores(sample, reader.predict_all(sample, with_arcs=False))
    for name, sentences in data.watched.items():
        if unseen := scorable(sentences, learned):
            results = reader.predict_all(unseen, with_arcs=False)
            scores[Path(name).name] = main_scores(unseen, results)
    held_out = _sentence_set([*chain(data.dev, *data.watched.values())], parser.segmenter)
    facts = {
        "treebanks": tuple(map(_size, data.paths, data.train)),
        "raw_words": sum(map(len, data.raw)),
        "scores": scores,
        "learned": learned,
        "held_out": inherited.held_out | held_out,
    }
    parser.model = replace(parser.model, summary=inherited.model_copy(update=facts))
    return parser


def _publishable(parser: Parser, data: Data) -> Parser:
    """Without other languages' XPOS tags, and without what would give its text away."""
    network = parser.model.network
    if data.paths and not data.teacher:
        network = with_xpos_tags(network, own_xpos_tags(data))
    has_start = any(ancestor.role == "start" for ancestor in parser.model.summary.ancestors[:1])
    inherited = manifest_of(network.recipe.training.start).inheritable_spelling if has_start else ()
    raw = {sentence_key(s): s for s in chain(data.raw, filter(is_draft, data.sentences))}
    network, segmenter = anonymize(
        network, data.segmenter, checked(data.sentences), raw.values(), inherited
    )
    finished = Parser(
        Model(network, parser.model.provenance, segmenter, summary=parser.model.summary)
    )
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
    settings, encoder = parser.model.network.recipe.calibration, parser.model.network.encoder
    gold = checked(data.sentences)
    is_cheap = sum(map(len, gold)) <= settings.words and (not encoder or encoder.is_frozen)
    is_enough = len(distinct_sentences(gold)) >= 2 * settings.folds >= 4
    return settings.folds if is_cheap and is_enough else 0


def _outcomes(
    gold: Iterable[Sentence], results: Iterable[ParseResult]
) -> dict[str, list[tuple[float, bool]]]:
    outcomes = defaultdict(list)
    for sentence, (parsed, _, logits, _) in zip(gold, results, strict=True):
        for column, at, is_right in verdicts(sentence, parsed):
            if column in logits:
                outcomes[column].append((logits[column][at], is_right))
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
            yield "deprels", at, base_relation(relation) == base_relation(new_relation)
