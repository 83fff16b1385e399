"""This module has the decoders for labelled scores, `[..., dependent, head, label]`.

Given its arc, a label is independent of all else, so each function sums or maximises the labels
away and calls its namesake. Trees come as heads and labels, both with -1 at ROOT and at padding.
"""

import sys
from typing import Any

import numpy as np

from treeling.decode import _distribution, _trees
from treeling.decode._convert import (
    UNKNOWN,
    Lengths,
    indices_array,
    is_tensor,
    lengths_array,
    like,
    scores_array,
)
from treeling.errors import InputError

__all__ = ["eisner", "entropy", "kl", "log_partition", "log_prob", "marginals", "mst", "sample"]


def mst(scores: Any, lengths: Lengths = None, single_root: bool = True) -> tuple[Any, Any]:
    """Return the heads and labels of the best tree, crossing arcs allowed."""
    array = _checked(scores_array(scores))
    return _best_labels(scores, array, _trees.mst(array.max(-1), lengths, single_root))


def eisner(scores: Any, lengths: Lengths = None, single_root: bool = True) -> tuple[Any, Any]:
    """Return the heads and labels of the best projective tree."""
    array = _checked(scores_array(scores))
    return _best_labels(scores, array, _trees.eisner(array.max(-1), lengths, single_root))


def sample(
    scores: Any,
    n: int,
    lengths: Lengths = None,
    projective: bool = True,
    single_root: bool = True,
    seed: int | None = None,
) -> tuple[Any, Any]:
    """Return the heads and labels of `n` independent trees, each `[..., n, words+1]`."""
    array = _checked(scores_array(scores))
    arcs = _sum_labels(array)[0]
    heads = _trees.sample(arcs, n, lengths, projective, single_root, seed)
    chosen = _of_arcs(array[..., None, :, :, :], heads)
    noise = (np.random if seed is None else np.random.default_rng(seed)).gumbel(size=chosen.shape)
    labels = np.where(heads == UNKNOWN, UNKNOWN, (chosen + noise).argmax(-1))
    return like(scores, heads), like(scores, labels)


def log_partition(
    scores: Any, lengths: Lengths = None, projective: bool = True, single_root: bool = True
) -> Any:
    """Return the log of the sum, over all labelled trees, of `exp` of their scores."""
    return _distribution.log_partition(_sum_labels(scores)[0], lengths, projective, single_root)


def marginals(
    scores: Any, lengths: Lengths = None, projective: bool = True, single_root: bool = True
) -> Any:
    """Return the probability of each labelled arc, in the shape of `scores`."""
    arcs, logs = _sum_labels(scores)
    unlabelled = _distribution.marginals(arcs, lengths, projective, single_root)
    return like(scores, unlabelled[..., None] * _library(logs).exp(logs))


def log_prob(
    scores: Any,
    heads: Any,
    labels: Any,
    lengths: Lengths = None,
    projective: bool = True,
    single_root: bool = True,
) -> Any:
    """Return the log-probability of a labelled tree, in which -1 is an unknown head or label."""
    scores, labels = _checked(scores), indices_array(labels, "labels")
    if labels.shape != scores.shape[:-2]:
        raise InputError(
            f"labels must have the shape {list(scores.shape[:-2])}, not {list(labels.shape)}."
        )
    positions, counts = np.arange(labels.shape[-1]), lengths_array(lengths)
    is_word = positions > 0
    if counts is not None and counts.size == labels[..., 0].size:
        is_word = is_word & (positions <= counts.reshape(*labels.shape[:-1], 1))
    labels = np.where(is_word, labels, UNKNOWN)[..., None, None]
    if ((labels < UNKNOWN) | (labels >= scores.shape[-1])).any():
        raise InputError(f"labels must be from 0 to {scores.shape[-1] - 1}, or -1 if unknown.")
    allowed = like(scores, (labels == UNKNOWN) | (labels == np.arange(scores.shape[-1])))
    agreeing = _sum_labels(_library(scores).where(allowed, scores, -np.inf))[0]
    options = (lengths, projective, single_root)
    of_labels = _distribution.log_partition(agreeing, *options) - log_partition(scores, *options)
    return of_labels + _distribution.log_prob(agreeing, heads, *options)


def entropy(
    scores: Any, lengths: Lengths = None, projective: bool = True, single_root: bool = True
) -> Any:
    """Return the entropy of the distribution over labelled trees, in nats."""
    arcs, logs = _sum_labels(scores)
    options = (lengths, projective, single_root)
    probabilities = _distribution.marginals(arcs, *options)[..., None] * _library(logs).exp(logs)
    return _distribution.entropy(arcs, *options) - (probabilities * _finite(logs)).sum((-3, -2, -1))


def kl(
    p_scores: Any,
    q_scores: Any,
    lengths: Lengths = None,
    projective: bool = True,
    single_root: bool = True,
) -> Any:
    """Return KL(p ‖ q) of two distributions over labelled trees, in nats."""
    (p_arcs, p_logs), (q_arcs, q_logs) = _sum_labels(p_scores), _sum_labels(q_scores)
    if p_logs.shape != q_logs.shape or is_tensor(p_logs) != is_tensor(q_logs):
        raise InputError(
            "p_scores and q_scores must have one shape, and be both arrays or both tensors."
        )
    options, library = (lengths, projective, single_root), _library(p_logs)
    probabilities = _distribution.marginals(p_arcs, *options)[..., None] * library.exp(p_logs)
    of_labels = (probabilities * (_finite(p_logs) - _finite(q_logs))).sum((-3, -2, -1))
    # A best tree tells whether p needs a label that q forbids. A marginal could underflow.
    lacks_label = ((q_logs == -np.inf) & (p_logs > -np.inf)).any(-1)
    counts = np.where(scores_array(p_arcs) == -np.inf, -np.inf, scores_array(lacks_label))
    is_infinite = _trees.kbest(counts, 1, *options)[1][..., 0] > 0
    total = _distribution.kl(p_arcs, q_arcs, *options) + of_labels
    return library.where(like(p_arcs, np.asarray(is_infinite)), np.inf, total)[()]


def _library(array: Any) -> Any:
    return sys.modules["torch"] if is_tensor(array) else np


def _checked(scores: Any) -> Any:
    """Return the scores in float32 at least, if their shape is right."""
    if not is_tensor(scores):
        scores = scores_array(scores)
    elif not scores.is_floating_point():
        scores = scores.double()
    elif scores.element_size() < 4:
        scores = scores.float()
    if scores.ndim not in (3, 4) or scores.shape[-3] != scores.shape[-2] or not scores.shape[-1]:
        raise InputError(
            "labelled scores must have the shape [n+1, n+1, labels] or [batch, n+1, n+1, labels], "
            f"not {list(scores.shape)}."
        )
    return scores


def _sum_labels(scores: Any) -> tuple[Any, Any]:
    """Return each arc's score with its labels summed away, and their log-probabilities given it.

    Unlike `logsumexp`, it keeps forbidden arcs and NaN in the padding out of the gradient.
    """
    scores = _checked(scores)
    library = _library(scores)
    best = library.amax(scores.detach() if is_tensor(scores) else scores, -1)[..., None]
    is_arc = library.isfinite(best)
    shifted = library.where(is_arc, scores - _finite(best), 0)
    total = library.log(library.exp(shifted).sum(-1))[..., None]
    return (best + total)[..., 0], shifted - total


def _finite(values: Any) -> Any:
    library = _library(values)
    return library.where(library.isfinite(values), values, 0)


def _of_arcs(scores: Any, heads: Any) -> Any:
    """Return the scores of the labels of a tree's arcs, `[..., dependent, label]`."""
    return np.take_along_axis(scores, heads[..., None, None], -2)[..., 0, :]


def _best_labels(given: Any, scores: Any, heads: Any) -> tuple[Any, Any]:
    labels = np.where(heads == UNKNOWN, UNKNOWN, _of_arcs(scores, heads).argmax(-1))
    return like(given, heads), like(given, labels)
