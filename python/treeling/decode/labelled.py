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
    indices_like,
    is_tensor,
    lengths_like,
    like,
    scores_array,
)
from treeling.errors import InputError

__all__ = ["eisner", "entropy", "kl", "log_partition", "log_prob", "marginals", "mst", "sample"]


def mst(scores: Any, lengths: Lengths = None, single_root: bool = True) -> tuple[Any, Any]:
    """Return the heads and labels of the best tree, crossing arcs allowed."""
    return _best_tree(_trees.mst, scores, lengths, single_root)


def eisner(scores: Any, lengths: Lengths = None, single_root: bool = True) -> tuple[Any, Any]:
    """Return the heads and labels of the best projective tree."""
    return _best_tree(_trees.eisner, scores, lengths, single_root)


def sample(
    scores: Any,
    n: int,
    lengths: Lengths = None,
    projective: bool = True,
    single_root: bool = True,
    seed: int | None = None,
) -> tuple[Any, Any]:
    """Return the heads and labels of `n` independent trees, each `[..., n, words+1]`."""
    arcs, logs = _sum_labels(_detached(scores))
    heads = _trees.sample(arcs, n, lengths, projective, single_root, seed)
    chosen = _of_arcs(logs[..., None, :, :, :], heads)  # [..., n, dependent, label]
    return heads, _best_labels(chosen + _gumbel_noise(chosen, seed), heads)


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
    arcs, logs = _sum_labels(scores)
    library, options = _library(arcs), (lengths, projective, single_root)
    log_partitions = _distribution.log_partition(arcs, *options)  # it also checks the lengths
    heads, labels = indices_like(arcs, heads, "heads"), indices_like(arcs, labels, "labels")
    if not heads.shape == labels.shape == arcs.shape[:-1]:
        raise InputError(
            f"heads and labels must have the shape {list(arcs.shape[:-1])}, "
            f"not {list(heads.shape)} and {list(labels.shape)}."
        )
    positions = like(arcs, np.arange(arcs.shape[-1]))
    is_known = (labels != UNKNOWN) & (positions > 0)
    if lengths is not None:
        is_known &= positions <= lengths_like(arcs, lengths).reshape(*labels.shape[:-1], 1)
    is_label = (labels >= 0) & (labels < logs.shape[-1])
    if not _is_traced(arcs) and (is_known & ~is_label).any():
        raise InputError(f"labels must be from 0 to {logs.shape[-1] - 1}, or -1 if unknown.")

    # The log-probability of each word's label, given each head: [..., dependent, head].
    chosen = _take(logs, library.where(is_label, labels, 0)[..., None, None], -1)[..., 0]
    chosen = library.where(is_label[..., None], chosen, -np.inf)
    chosen = library.where(is_known[..., None], chosen, 0)
    # Under a known head it is simply added, which avoids a difference of large log-partitions.
    is_given = heads[..., None] == positions
    weighs_heads = (heads == UNKNOWN)[..., None] | (is_given & (chosen == -np.inf))
    agreeing = arcs + library.where(weighs_heads, chosen, 0)
    return (
        (_distribution.log_partition(agreeing, *options) - log_partitions)
        + _distribution.log_prob(agreeing, heads, *options)
        + library.where(is_given, chosen, 0).sum((-2, -1))
    )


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
    counts = library.where(p_arcs == -np.inf, -np.inf, library.where(lacks_label, 1.0, 0.0))
    is_infinite = _trees.kbest(counts, 1, *options)[1][..., 0] > 0
    total = _distribution.kl(p_arcs, q_arcs, *options) + of_labels
    return library.where(is_infinite, np.inf, total)[()]


def _library(array: Any) -> Any:
    return sys.modules["torch"] if is_tensor(array) else np


def _is_traced(array: Any) -> bool:
    if not is_tensor(array):
        return False
    from treeling.decode._operators import is_traced

    return is_traced()


def _detached(array: Any) -> Any:
    return array.detach() if is_tensor(array) else array


def _take(array: Any, indices: Any, axis: int) -> Any:
    if is_tensor(array):
        return array.take_along_dim(indices, axis)
    return np.take_along_axis(array, indices, axis)


def _gumbel_noise(array: Any, seed: int | None) -> Any:
    """Return noise in the shape of `array`. With no seed, its library's own generator draws it."""
    if seed is None and is_tensor(array):
        return -(-_library(array).rand_like(array).log()).log()
    generator = np.random if seed is None else np.random.default_rng(seed)
    return like(array, generator.gumbel(size=array.shape).astype(np.float32))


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
    best = library.amax(_detached(scores), -1)[..., None]
    is_arc = library.isfinite(best)
    shifted = library.where(is_arc, scores - _finite(best), 0)
    total = library.log(library.exp(shifted).sum(-1))[..., None]
    return (best + total)[..., 0], shifted - total


def _finite(values: Any) -> Any:
    library = _library(values)
    return library.where(library.isfinite(values), values, 0)


def _of_arcs(scores: Any, heads: Any) -> Any:
    """Return the scores of the labels of a tree's arcs, `[..., dependent, label]`."""
    return _take(scores, heads.clip(min=0)[..., None, None], -2)[..., 0, :]


def _best_labels(chosen: Any, heads: Any) -> Any:
    return _library(heads).where(heads == UNKNOWN, UNKNOWN, chosen.argmax(-1))


def _best_tree(decoder: Any, scores: Any, lengths: Lengths, single_root: bool) -> tuple[Any, Any]:
    scores = _checked(_detached(scores))
    heads = decoder(_library(scores).amax(scores, -1), lengths, single_root)
    return heads, _best_labels(_of_arcs(scores, heads), heads)
