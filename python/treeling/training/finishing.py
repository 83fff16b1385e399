"""This module prunes, calibrates and describes a trained model, so that it can be published."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from treeling._util.batching import chunked
from treeling._util.files import StrPath, display_name
from treeling.corpus import Segmenter, Sentence
from treeling.corpus.drafts import is_draft
from treeling.model.folder import Model
from treeling.model.privacy.network import anonymize
from treeling.model.rows import with_xpos_tags
from treeling.model.summary import SentenceSet, TreebankSize
from treeling.rawtext.keys import all_fingerprints, sentence_key
from treeling.training.calibrating import calibrate, predict_held_out
from treeling.training.data import TrainingData
from treeling.training.evaluator import main_scores
from treeling.training.fitting import FittedModel
from treeling.training.gold import checked, scorable, unchecked
from treeling.training.languages import own_xpos_tags
from treeling.training.vector_cache import CachingParser, EncoderCache

# Past this size a treebank is no longer being built by hand, so `select` need not know its pieces.
MOST_RESEGMENTED = 20_000
SAMPLE_WORDS = 2000
ON_TRAINING_DATA = "its own training data, so far higher than on new text"


def finish_model(
    fitted: FittedModel, data: TrainingData, segmenter: Segmenter | None, cache: EncoderCache
) -> Model:
    """Return the model as it is saved, with its calibration and the facts for its card."""
    model = _pruned(fitted, data, segmenter)
    model.rules.report_unfollowed("the model's drafts may break it too")
    parser = CachingParser(model, cache)
    learned = model.summary.learned | _sentence_set(data.sentences, model.segmenter)

    calibration, scores = model.calibration, {}
    labels = model.network.recipe.labels.scheme
    if held_out := predict_held_out(parser, data, learned):
        calibration = calibrate(model, held_out)
        scores[held_out.name] = main_scores(held_out.gold, held_out.results, labels)
    elif sample := next(chunked(checked(data.sentences), SAMPLE_WORDS), None):
        scores[ON_TRAINING_DATA] = main_scores(sample, parser.predict_all(sample), labels)
    for name, sentences in data.watched.items():
        if unseen := scorable(sentences, learned):
            scores[Path(name).name] = main_scores(unseen, parser.predict_all(unseen), labels)

    only_scored = _sentence_set([*data.dev, *chain(*data.watched.values())], model.segmenter)
    facts = {
        "treebanks": tuple(map(_size, data.paths, data.train)),
        "raw_words": sum(map(len, data.raw)),
        "scores": scores,
        "learned": learned,
        "held_out": model.summary.held_out | only_scored,
    }
    return replace(model, calibration=calibration, summary=model.summary.model_copy(update=facts))


def _pruned(fitted: FittedModel, data: TrainingData, segmenter: Segmenter | None) -> Model:
    """Return the model without other languages' XPOS tags, and without what betrays its text."""
    network = fitted.model.network
    if not data.teacher:
        network = with_xpos_tags(network, own_xpos_tags(data))
    raw = chain(data.raw, unchecked(data.sentences))
    distinct = {sentence_key(sentence): sentence for sentence in raw}.values()
    network, segmenter = anonymize(
        network, segmenter, checked(data.sentences), distinct, fitted.inheritance
    )
    return replace(fitted.model, network=network, segmenter=segmenter)


def _sentence_set(sentences: Sequence[Sentence], segmenter: Segmenter | None) -> SentenceSet:
    """Return the sentences, and the pieces that the segmenter would cut them into in raw text."""
    pieces = all_fingerprints(sentences[:MOST_RESEGMENTED], segmenter)
    return SentenceSet.of(sentences) | SentenceSet.of_fingerprints(pieces)


def _size(path: StrPath, sentences: Sequence[Sentence]) -> TreebankSize:
    return TreebankSize(
        name=Path(display_name(path)).name,
        sentences=len(sentences),
        words=sum(map(len, sentences)),
        drafts=sum(map(is_draft, sentences)),
    )
