"""The predictor runs a network on batches of like length, and on very long sentences in parts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from treeling import corpus
from treeling._util.batching import length_batches
from treeling.corpus import Sentence
from treeling.model.confidence import confidence_logits
from treeling.model.constraints import Constraints, Part
from treeling.model.decoding import decode_batch
from treeling.model.examples import Example, Featurizer
from treeling.model.network import Network
from treeling.model.rule_decoder import RuleDecoder

__all__ = ["BATCH_WORDS", "ArcProbabilities", "Logits", "Prediction", "Predictor"]

BATCH_WORDS = 4096
JOINING_ARC_LOGIT = -10.0  # no score stands behind an arc that joins two parts of a sentence

Logits: TypeAlias = dict[str, list[float]]  # by column, as `confidence_logits` gives them
ArcProbabilities: TypeAlias = NDArray[np.float32]  # [dependent, head], ROOT at 0


@dataclass
class Prediction:
    """A prediction is the analysis of one sentence, as numbers."""

    labels: dict[str, list[int | None]]  # by column: label IDs, or for "heads" positions
    logits: Logits = field(default_factory=dict)
    arcs: ArcProbabilities | None = None


class PartInput(NamedTuple):
    """This is what the network and the decoder need to know of one part of a sentence."""

    part: Part
    example: Example
    constraints: Constraints | None


@dataclass(frozen=True)
class Predictor:
    """A predictor scores examples with a network and decodes them. The flags ask for extras."""

    network: Network
    featurizer: Featurizer
    decoder: RuleDecoder | None = None  # without one, each column is chosen alone
    with_arcs: bool = False
    with_logits: bool = False

    @torch.inference_mode()
    def predict(
        self,
        sentences: Sequence[Sentence],
        examples: Sequence[Example],
        constraints: Sequence[Constraints] | None = None,
        *,
        keep: bool = False,
    ) -> list[Prediction]:
        """Return each sentence's prediction. With `keep`, the rules see its filled cells."""
        self.network.eval()
        split = [_split(sentence, keep) for sentence in sentences]
        inputs = []
        for number, (parts, example) in enumerate(zip(split, examples, strict=True)):
            for part in parts:
                own = example if len(parts) == 1 else Example(example.inputs[part.start : part.end])
                given = None if constraints is None else constraints[number].of_part(part)
                inputs.append(PartInput(part, own, given))
        by_index: dict[int, Prediction] = {}
        for indices in length_batches([len(each.example) for each in inputs], BATCH_WORDS):
            predicted = self._predict_batch([inputs[index] for index in indices])
            by_index.update(zip(indices, predicted, strict=True))
        predictions = (by_index[index] for index in range(len(inputs)))
        return [_joined(list(islice(predictions, len(parts)))) for parts in split]

    def _predict_batch(self, inputs: Sequence[PartInput]) -> list[Prediction]:
        examples, constraints = [each.example for each in inputs], None
        if given := [each.constraints for each in inputs if each.constraints is not None]:
            constraints = Constraints.batch(given, self.network.device)
        batch = self.featurizer.batch(examples, self.network.device)
        scores = self.network.score(batch, None if constraints is None else constraints.upos)
        if self.decoder:
            parts = [each.part for each in inputs]
            decoded = self.decoder.decode(scores, parts, constraints)
        else:
            decoded = decode_batch(scores, constraints)
        lengths = [len(example) for example in examples]
        predictions = [Prediction(labels) for labels in _by_sentence(decoded.labels, lengths)]
        if self.decoder and "deprels" in decoded.labels:
            _clear_unknown_relations(predictions, len(self.network.vocabulary.labels["deprels"]))
        if self.with_logits:
            logits = _by_sentence(confidence_logits(decoded, batch.word_mask), lengths)
            for prediction, own_logits in zip(predictions, logits, strict=True):
                prediction.logits = own_logits
        if self.with_arcs and decoded.arc_logits is not None:
            padded = decoded.arc_logits.softmax(-1).cpu().numpy()
            for prediction, arcs, length in zip(predictions, padded, lengths, strict=True):
                prediction.arcs = arcs[: length + 1, : length + 1].copy()
        return predictions


def _by_sentence(columns: dict[str, Tensor], lengths: list[int]) -> list[dict[str, list[Any]]]:
    """Return each sentence's share of some columns of shape [words]."""
    values = {column: iter(tensor.tolist()) for column, tensor in columns.items()}
    return [{column: list(islice(own, n)) for column, own in values.items()} for n in lengths]


def _clear_unknown_relations(predictions: Sequence[Prediction], unknown: int) -> None:
    """Leave a word without a relation, so that it gets `dep`, where none of the model's fits."""
    for prediction in predictions:
        if unknown in (relations := prediction.labels["deprels"]):
            relations[:] = [None if number == unknown else number for number in relations]


def _split(sentence: Sentence, keep: bool) -> list[Part]:
    """Return the fewest even parts of a sentence that are short enough to parse."""
    n_words = len(sentence)
    size = math.ceil(n_words / math.ceil(n_words / corpus.MAX_WORDS))
    return [Part(sentence, at, min(at + size, n_words), keep) for at in range(0, n_words, size)]


def _joined(parts: Sequence[Prediction]) -> Prediction:
    """Return one tree from those of a sentence's parts. Later roots hang from the first one."""
    whole = parts[0]
    for part in parts[1:]:
        if "heads" in part.labels:
            _attach(part, whole)
        for column, labels in part.labels.items():
            whole.labels[column] += labels
        for column, logits in part.logits.items():
            whole.logits[column] += logits
        whole.arcs = None
    return whole


def _attach(part: Prediction, earlier: Prediction) -> None:
    """Renumber a part's heads to follow `earlier`, and hang its root, unlabelled, from there."""
    heads, earlier_heads = part.labels["heads"], earlier.labels["heads"]
    if "deprels" in part.labels:
        part.labels["deprels"][heads.index(0)] = None
    if part.logits:
        part.logits["heads"][heads.index(0)] = JOINING_ARC_LOGIT
    root = earlier_heads.index(0) + 1
    part.labels["heads"] = [head + len(earlier_heads) if head else root for head in heads]
