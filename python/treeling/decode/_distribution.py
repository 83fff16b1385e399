"""This module measures the distribution that gives each tree `exp` of its score as its weight.

A result with one number for each sentence is a scalar or `[batch]`, in float32 at least.
"""

from typing import TYPE_CHECKING, Any, overload

from treeling.decode import _kernels
from treeling.decode._convert import (
    Array,
    Floats,
    Lengths,
    indices_like,
    is_tensor,
    lengths_like,
    like,
    scores_array,
)
from treeling.errors import InputError

if TYPE_CHECKING:
    from torch import Tensor


@overload
def marginals(
    scores: "Tensor", lengths: Lengths = None, projective: bool = True, single_root: bool = True
) -> "Tensor": ...
@overload
def marginals(
    scores: Array, lengths: Lengths = None, projective: bool = True, single_root: bool = True
) -> Floats: ...
def marginals(
    scores: Any, lengths: Lengths = None, projective: bool = True, single_root: bool = True
) -> Any:
    """Return the probability of each arc, when a tree's is proportional to `exp` of its score.

    By Inside-Outside if `projective`, else by the matrix-tree theorem; both take O(n³).
    Returns the shape and float type of `scores`: each word's row sums to 1, and the rest is 0.
    """
    if is_tensor(scores):
        from treeling.decode import _autograd

        return like(
            scores, _autograd.marginals(scores, lengths, bool(projective), bool(single_root))
        )
    return like(scores, _kernels.posterior(scores, lengths, projective, single_root, True)[0])


@overload
def log_partition(
    scores: "Tensor", lengths: Lengths = None, projective: bool = True, single_root: bool = True
) -> "Tensor": ...
@overload
def log_partition(
    scores: Array, lengths: Lengths = None, projective: bool = True, single_root: bool = True
) -> Floats: ...
def log_partition(
    scores: Any, lengths: Lengths = None, projective: bool = True, single_root: bool = True
) -> Any:
    """Return the log of the sum, over all trees, of `exp` of their scores.

    Its gradient is `marginals`, which can be differentiated in turn.
    """
    return _value("posterior", scores, None, lengths, projective, single_root)


@overload
def log_prob(
    scores: "Tensor",
    heads: "Tensor | Array",
    lengths: Lengths = None,
    projective: bool = True,
    single_root: bool = True,
) -> "Tensor": ...
@overload
def log_prob(
    scores: Array,
    heads: "Tensor | Array",
    lengths: Lengths = None,
    projective: bool = True,
    single_root: bool = True,
) -> Floats: ...
def log_prob(
    scores: Any,
    heads: "Tensor | Array",
    lengths: Lengths = None,
    projective: bool = True,
    single_root: bool = True,
) -> Any:
    """Return the log-probability of a tree, or of all trees that agree with a partial one.

    `heads` is `[..., n+1]`, with -1 for an unknown head; ROOT's and the padding's are ignored.
    Several trees a sentence, `[..., trees, n+1]`, give `[..., trees]`. Heads that no tree of the
    kind asked for has raise `ValueError`.
    """
    if not is_tensor(scores):
        scores = scores_array(scores)
    if not (is_tensor(scores) and is_tensor(heads)):
        heads = indices_like(scores, heads, "heads")
    if heads.ndim != scores.ndim or scores.ndim < 2:
        return _value("log_prob", scores, heads, lengths, projective, single_root)
    if heads.shape[:-2] != scores.shape[:-2] or heads.shape[-1] != scores.shape[-1]:
        raise InputError(
            f"heads of shape {list(heads.shape)} do not fit scores of shape {list(scores.shape)}. "
            "Give one head for ROOT and one for each word."
        )
    return _log_prob_of_several(scores, heads, lengths, projective, single_root)


@overload
def entropy(
    scores: "Tensor", lengths: Lengths = None, projective: bool = True, single_root: bool = True
) -> "Tensor": ...
@overload
def entropy(
    scores: Array, lengths: Lengths = None, projective: bool = True, single_root: bool = True
) -> Floats: ...
def entropy(
    scores: Any, lengths: Lengths = None, projective: bool = True, single_root: bool = True
) -> Any:
    """Return the entropy of the distribution over trees, in nats."""
    return _value("divergence", scores, None, lengths, projective, single_root)


@overload
def kl(
    p_scores: "Tensor",
    q_scores: "Tensor",
    lengths: Lengths = None,
    projective: bool = True,
    single_root: bool = True,
) -> "Tensor": ...
@overload
def kl(
    p_scores: Array,
    q_scores: Array,
    lengths: Lengths = None,
    projective: bool = True,
    single_root: bool = True,
) -> Floats: ...
def kl(
    p_scores: Any,
    q_scores: Any,
    lengths: Lengths = None,
    projective: bool = True,
    single_root: bool = True,
) -> Any:
    """Return the Kullback-Leibler divergence KL(p ‖ q) of two distributions over trees, in nats.

    It is `inf`, with a gradient of 0, if `q_scores` forbid a tree that `p_scores` allow.
    """
    if not is_tensor(q_scores):
        q_scores = scores_array(q_scores)
    return _value("divergence", p_scores, q_scores, lengths, projective, single_root)


def _value(
    name: str, scores: Any, other: Any, lengths: Lengths, projective: bool, single_root: bool
) -> Any:
    if is_tensor(scores) or is_tensor(other):
        from treeling.decode import _autograd

        return _autograd.value(name, scores, lengths, (bool(projective), bool(single_root)), other)
    others = () if name == "posterior" else (other,)
    return getattr(_kernels, name)(scores, lengths, projective, single_root, *others, False)[1][()]


def _log_prob_of_several(scores: Any, heads: Any, lengths: Lengths, *kind: bool) -> Any:
    """Return `log_prob` of each sentence's trees, by one batch that repeats the sentences."""
    count, lengths = heads.shape[-2], lengths_like(scores, lengths)
    squares = _repeat(scores.reshape(-1, *scores.shape[-2:]), count)
    trees = heads.reshape(-1, heads.shape[-1])
    try:
        values = _value("log_prob", squares, trees, _repeat(lengths, count), *kind)
    except InputError as error:
        failure = error
    else:
        return values.reshape(heads.shape[:-1])
    # That error counts the repeats as sentences. With one tree of each, it names the right one.
    for tree in range(count):
        _value("log_prob", scores, heads[..., tree, :], lengths, *kind)
    raise failure


def _repeat(values: Any, count: int) -> Any:
    if values is None:
        return None
    return values.repeat_interleave(count, 0) if is_tensor(values) else values.repeat(count, 0)
