"""This module calibrates a model's confidence on sentences that it has not learned."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from treeling._util.progress import log
from treeling.corpus import BLANK, Labels, Sentence
from treeling.model.calibration import Calibration
from treeling.model.folder import Model
from treeling.model.labels import gold_labels
from treeling.model.summary import SentenceSet
from treeling.parser import ParseResult
from treeling.scoring import word_agreement
from treeling.training.data import TrainingData
from treeling.training.evaluator import DEV
from treeling.training.folds import cross_validate, distinct_sentences
from treeling.training.gold import checked, scorable
from treeling.training.vector_cache import CachingParser

# The default scalers were fitted to models that began as the starter.
TRUST_WITHOUT_STARTER = 0.15


class HeldOut(NamedTuple):
    """Held-out data is gold sentences, with their parses by models that have not learned them."""

    name: str  # for the model card
    gold: list[Sentence]
    results: list[ParseResult]


def predict_held_out(
    parser: CachingParser, data: TrainingData, learned: SentenceSet
) -> HeldOut | None:
    """Parse dev, or else cross-validate if that is cheap. Return None if neither can be done."""
    if dev := scorable(data.dev, learned):
        results = parser.predict_all(dev, confidence=True)
        return HeldOut(f"{DEV}, which also chose the weights", dev, results)
    model = parser.model
    if data.teacher or not _can_afford_folds(model, data):
        return None
    log.info("Cross-validating, to learn how sure the model may be")
    recipe = model.network.recipe
    n_folds = recipe.calibration.folds
    folds = list(cross_validate(data, recipe, n_folds, model.provenance.seed, parser.cache))
    return HeldOut(
        f"{n_folds}-fold cross-validation, whose models learned from less",
        [sentence for fold in folds for sentence in fold.gold],
        [result for fold in folds for result in fold.results],
    )


def calibrate(model: Model, held_out: HeldOut) -> Calibration:
    """Return the model's calibration, refitted to how often it was right on held-out words."""
    outcomes, labels = defaultdict(list), model.network.recipe.labels.scheme
    for gold, result in zip(held_out.gold, held_out.results, strict=True):
        for column, word, is_right in _agreement(gold, result.sentence, labels):
            if column in result.logits:
                outcomes[column].append((result.logits[column][word], is_right))
    trust = 1 if model.summary.began_as_starter else TRUST_WITHOUT_STARTER
    return model.calibration.refitted(outcomes, trust)


def _agreement(gold: Sentence, parsed: Sentence, labels: Labels) -> Iterator[tuple[str, int, bool]]:
    """Yield what `word_agreement` does, and the same for FEATS and lemmas."""
    yield from word_agreement(gold, parsed, labels)
    for word, (feats, found) in enumerate(
        zip(gold_labels(gold, "feats"), parsed.feats, strict=True)
    ):
        if feats:
            yield "feats", word, feats == found
    for word, (lemma, found) in enumerate(zip(gold.lemmas, parsed.lemmas, strict=True)):
        if lemma != BLANK:
            yield "lemmas", word, lemma == found


def _can_afford_folds(model: Model, data: TrainingData) -> bool:
    settings, encoder = model.network.recipe.calibration, model.network.encoder
    if encoder and not encoder.is_frozen:
        return False
    gold = checked(data.sentences)
    is_small = sum(map(len, gold)) <= settings.words
    return is_small and settings.folds >= 2 and len(distinct_sentences(gold)) >= 2 * settings.folds
