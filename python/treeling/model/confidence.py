"""This module finds a parse's confidence: log odds from scores, and probabilities by column."""

from collections.abc import Mapping, Sequence
from typing import cast

from torch import Tensor

from treeling import decode
from treeling.corpus import Sentence
from treeling.corpus.confidence import Confidence, read_confidence
from treeling.model.decoding import DecodedBatch
from treeling.model.labels import are_given
from treeling.recipes.settings import Column

__all__ = ["confidence_logits", "sentence_confidence"]

# Softened scores keep the difference between "sure" and "very sure".
ARC_TEMPERATURE = 2
# Some word must be the root, which makes the likeliest look surer than it is. In log odds.
ROOT_DISCOUNT = 1.5
MIN_PROBABILITY = 1e-3


def confidence_logits(decoded: DecodedBatch, word_mask: Tensor) -> dict[str, Tensor]:
    """Return, by column, the uncalibrated log odds [words] that each chosen label is right.

    Those of heads come from the arcs' marginals over all trees.
    """
    logits: dict[str, Tensor] = {}
    for column in ("upos", "deprels", "feats", "lemmas"):
        if column in decoded.label_logits:
            probabilities = decoded.label_logits[column].softmax(-1)
            chosen = probabilities.gather(-1, decoded.labels[column][..., None])
            logits[column] = chosen.flatten(1).prod(1).logit(MIN_PROBABILITY)  # over the features
    if decoded.arc_logits is not None:
        heads, softened = decoded.labels["heads"], decoded.arc_logits / ARC_TEMPERATURE
        marginals = decode.marginals(softened, word_mask.sum(1), projective=False)
        chosen = marginals[:, 1:][word_mask].gather(1, heads[:, None])[:, 0]
        logits["heads"] = chosen.logit(MIN_PROBABILITY) - ROOT_DISCOUNT * (heads == 0)
    return logits


def sentence_confidence(
    probabilities: Mapping[str, Sequence[float]],
    heads: Sequence[int | None],
    kept: Sentence | None,
) -> Confidence:
    """Return a parse's confidence, from the calibrated `probabilities` of its labels and `heads`.

    A cell that `kept` has filled counts as certain, and keeps any confidence that it had.
    """
    confidence: dict[str, Sequence[float | None]] = dict(probabilities)
    if "deprels" in probabilities:
        confidence["deprels"] = _labelled_arc_probabilities(probabilities, heads, kept)
    if kept is None:
        return confidence
    earlier, unknown = read_confidence(kept), [None] * len(kept)
    for column in dict.fromkeys([*confidence, *earlier]):
        is_kept = are_given(kept, cast(Column, column))
        old, new = earlier.get(column, unknown), confidence.get(column, unknown)
        confidence[column] = [old[at] if is_kept[at] else new[at] for at in range(len(kept))]
    return confidence


def _labelled_arc_probabilities(
    probabilities: Mapping[str, Sequence[float]],
    heads: Sequence[int | None],
    kept: Sentence | None,
) -> list[float]:
    """Return each word's probability that both its head and its relation are right."""
    is_head_kept = [False] * len(heads) if kept is None else are_given(kept, "heads")
    products = []
    for at, head in enumerate(heads):
        of_head = 1.0 if is_head_kept[at] else probabilities["heads"][at]
        of_relation = probabilities["deprels"][at] if head else 1.0  # `root` follows from the head
        products.append(of_head * of_relation)
    return products
