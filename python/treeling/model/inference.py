"""Running a network on examples: in batches of like length, and very long sentences in parts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, TypeAlias

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from treeling import corpus
from treeling._util.batching import length_batches
from treeling.model.confidence import confidence_logits
from treeling.model.constraints import Constraints
from treeling.model.decoding import decode_batch
from treeling.model.examples import Example, Featurizer
from treeling.model.network import Network

__all__ = ["BATCH_WORDS", "ArcProbabilities", "Logits", "Prediction", "Predictor"]

BATCH_WORDS = 4096
JOINING_ARC_LOGIT = -10.0  # no score stands behind an arc that joins two parts of a sentence

Logits: TypeAlias = dict[str, list[float]]  # by column, as `confidence_logits` gives them
ArcProbabilities: TypeAlias = NDArray[np.float32]  # [dependent, head], ROOT at 0


@dataclass
class Prediction:
    """The analysis of one sentence, as numbers."""

    labels: dict[str, list[int | None]]  # by column: label IDs, or for "heads" positions
    logits: Logits = field(default_factory=dict)
    arcs: ArcProbabilities | None = None


@dataclass(frozen=True)
class Predictor:
    """A predictor scores examples with a network and decodes them. The flags ask for extras."""

    network: Network
    featurizer: Featurizer
    with_arcs: bool = False
    with_logits: bool = False

    @torch.inference_mode()
    def predict(
        self, examples: Sequence[Example], constraints: Sequence[Constraints] | None = None
    ) -> list[Prediction]:
        """Return each example's prediction. One that is parsed in parts loses its constraints."""
        self.network.eval()
        split = [_split(example) for example in examples]
        part_constraints = None
        if constraints is not None:
            part_constraints = []
            for parts, given in zip(split, constraints, strict=True):
                if len(parts) == 1:
                    part_constraints.append(given)
                else:
                    part_constraints += [Constraints.empty(len(part)) for part in parts]
        all_parts = [part for parts in split for part in parts]
        predictions = iter(self._predict_in_batches(all_parts, part_constraints))
        return [_joined(list(islice(predictions, len(parts)))) for parts in split]

    def _predict_in_batches(
        self, examples: Sequence[Example], constraints: Sequence[Constraints] | None
    ) -> list[Prediction]:
        predictions: dict[int, Prediction] = {}
        for indices in length_batches([len(example) for example in examples], BATCH_WORDS):
            given = None
            if constraints is not None:
                given = Constraints.batch([constraints[i] for i in indices], self.network.device)
            predicted = self._predict_batch([examples[i] for i in indices], given)
            predictions.update(zip(indices, predicted, strict=True))
        return [predictions[index] for index in range(len(examples))]

    def _predict_batch(
        self, examples: Sequence[Example], constraints: Constraints | None
    ) -> list[Prediction]:
        batch = self.featurizer.batch(examples, self.network.device)
        scores = self.network.score(batch, None if constraints is None else constraints.upos)
        decoded = decode_batch(scores, constraints)
        lengths = [len(example) for example in examples]
        predictions = [Prediction(labels) for labels in _by_sentence(decoded.labels, lengths)]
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


def _split(example: Example) -> list[Example]:
    """Return the example itself, or else the fewest even parts that are short enough to parse."""
    n_parts = math.ceil(len(example) / corpus.MAX_WORDS)
    if n_parts <= 1:
        return [example]
    size = math.ceil(len(example) / n_parts)
    return [Example(example.inputs[at : at + size]) for at in range(0, len(example), size)]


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
