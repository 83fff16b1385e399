"""The training loss is the cross-entropy of each annotated cell."""

import torch
from torch import Tensor

from treeling.model.examples import IGNORE_INDEX, Batch
from treeling.model.scores import Scores
from treeling.recipes.settings import HeadSettings

__all__ = ["loss_per_word"]

# A word has many features, which at full weight would draw the network away from the trees.
FEATURE_WEIGHT = 0.5


def loss_per_word(scores: Scores, batch: Batch, settings: HeadSettings) -> Tensor:
    """Return the loss, summed over the columns and averaged over the words.

    A cell whose target is IGNORE_INDEX adds nothing. Relations are scored at the gold heads, and
    the columns that follow UPOS at the gold tags.
    """

    def column_loss(column: str, logits: Tensor, weights: Tensor | None = None) -> Tensor:
        smoothing = settings.label_smoothing if column in settings.smoothed_columns else 0
        return _cross_entropy(logits, batch.targets[column], smoothing, weights)

    tagger_weights = _sentence_weights(batch) if settings.tagger_average == "sentence" else None
    losses = [column_loss(column, logits, tagger_weights) for column, logits in scores.tags.items()]
    for column, score in scores.score_by_upos.items():
        gold_upos = batch.targets.get("upos", torch.full_like(batch.targets["heads"], IGNORE_INDEX))
        losses.append(column_loss(column, score(gold_upos), tagger_weights))
    if scores.early_upos is not None:
        losses.append(column_loss("upos", scores.early_upos, tagger_weights))
    if scores.arcs is not None:
        losses.append(column_loss("heads", scores.arcs[:, 1:][batch.word_mask]))
    if scores.score_relations is not None:
        gold_heads = batch.targets["heads"].clamp(min=0)
        losses.append(column_loss("deprels", scores.score_relations(gold_heads)))
    return torch.stack(losses).sum() / len(batch.spelling)


def _sentence_weights(batch: Batch) -> Tensor:
    """Return the weights [words] under which every sentence counts the same."""
    lengths = batch.word_mask.sum(1)
    return (batch.mean_length / lengths).repeat_interleave(lengths)


def _cross_entropy(
    logits: Tensor, targets: Tensor, smoothing: float, weights: Tensor | None
) -> Tensor:
    """Return the summed loss. Unlike torch's own, it smooths over the possible labels only.

    `logits` is [words, labels], or [words, feature, value] with `targets` [words, feature].
    """
    log_probabilities = logits.float().log_softmax(-1)
    losses = -log_probabilities.gather(-1, targets.clamp(min=0)[..., None])[..., 0]
    # In a pseudo-label, a dictionary or a rule may have written a feature that the tag rules out.
    is_learnable = (targets != IGNORE_INDEX) & ~losses.isposinf()
    if smoothing:
        is_possible = log_probabilities.isfinite()
        uniform = -log_probabilities.where(is_possible, 0).sum(-1) / is_possible.sum(-1)
        losses = (1 - smoothing) * losses + smoothing * uniform
    losses = losses.where(is_learnable, 0)
    if losses.dim() > 1:
        losses = FEATURE_WEIGHT * losses.sum(1)
    return (losses if weights is None else losses * weights).sum()
