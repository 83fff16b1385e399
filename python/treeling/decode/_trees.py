"""This module finds trees: the best one, the k best, and random ones."""

from typing import TYPE_CHECKING, Any, overload

import numpy as np

from treeling._core import trees
from treeling.decode import _kernels
from treeling.decode._convert import (
    SEED_LIMIT,
    Array,
    Floats,
    Heads,
    Lengths,
    is_tensor,
    whole_number,
)

if TYPE_CHECKING:
    from torch import Tensor

# A short sentence takes less time than a few look-ups.
_best_trees, _ndarray = trees.best_trees, np.ndarray


@overload
def mst(scores: "Tensor", lengths: Lengths = None, single_root: bool = True) -> "Tensor": ...
@overload
def mst(scores: Array, lengths: Lengths = None, single_root: bool = True) -> Heads: ...
def mst(scores: Any, lengths: Lengths = None, single_root: bool = True) -> Any:
    """Return the best tree, crossing arcs allowed, by Chu-Liu-Edmonds in O(n²).

    Returns int64 heads `[n+1]` or `[batch, n+1]`, with -1 at ROOT and at padding.
    """
    heads = _best_trees(scores, lengths, False, single_root) if type(scores) is _ndarray else None
    return _best_of_any(scores, lengths, False, single_root) if heads is None else heads


@overload
def eisner(scores: "Tensor", lengths: Lengths = None, single_root: bool = True) -> "Tensor": ...
@overload
def eisner(scores: Array, lengths: Lengths = None, single_root: bool = True) -> Heads: ...
def eisner(scores: Any, lengths: Lengths = None, single_root: bool = True) -> Any:
    """Return the best projective tree, by Eisner's algorithm in O(n³).

    Returns int64 heads `[n+1]` or `[batch, n+1]`, with -1 at ROOT and at padding.
    """
    heads = _best_trees(scores, lengths, True, single_root) if type(scores) is _ndarray else None
    return _best_of_any(scores, lengths, True, single_root) if heads is None else heads


@overload
def kbest(
    scores: "Tensor",
    k: int,
    lengths: Lengths = None,
    projective: bool = True,
    single_root: bool = True,
) -> "tuple[Tensor, Tensor]": ...
@overload
def kbest(
    scores: Array,
    k: int,
    lengths: Lengths = None,
    projective: bool = True,
    single_root: bool = True,
) -> tuple[Heads, Floats]: ...
def kbest(
    scores: Any, k: int, lengths: Lengths = None, projective: bool = True, single_root: bool = True
) -> Any:
    """Return the `k` best trees, best first, and their scores.

    Returns heads `[..., k, n+1]` and scores `[..., k]`, which have a gradient. Where a sentence
    has fewer trees, the rest have heads of -1 and a score of `-inf`.
    """
    count, kind = whole_number(k, "k"), (bool(projective), bool(single_root))
    if is_tensor(scores):
        from treeling.decode import _autograd

        return _autograd.kbest(scores, lengths, kind, count)
    return _kernels.list_trees(scores, lengths, *kind, count, None)


@overload
def sample(
    scores: "Tensor",
    n: int,
    lengths: Lengths = None,
    projective: bool = True,
    single_root: bool = True,
    seed: int | None = None,
) -> "Tensor": ...
@overload
def sample(
    scores: Array,
    n: int,
    lengths: Lengths = None,
    projective: bool = True,
    single_root: bool = True,
    seed: int | None = None,
) -> Heads: ...
def sample(
    scores: Any,
    n: int,
    lengths: Lengths = None,
    projective: bool = True,
    single_root: bool = True,
    seed: int | None = None,
) -> Any:
    """Return `n` independent trees, each drawn in proportion to `exp` of its score.

    Returns heads `[..., n, words+1]`. A sentence's samples depend only on its scores, its place in
    the batch and `seed`. Without a seed, one is drawn from the global generator of torch for a
    tensor, and from NumPy's otherwise.
    """
    count, kind = whole_number(n, "n"), (bool(projective), bool(single_root))
    if seed is not None:
        seed = whole_number(seed, "seed")
    if is_tensor(scores):
        from treeling.decode import _autograd

        return _autograd.sample(scores, lengths, kind, count, seed)
    if seed is None:
        seed = int(np.random.randint(SEED_LIMIT, dtype=np.int64))
    return _kernels.list_trees(scores, lengths, *kind, count, seed)[0]


def _best_of_any(scores: Any, lengths: Lengths, projective: bool, single_root: bool) -> Any:
    if is_tensor(scores):
        from treeling.decode import _autograd

        return _autograd.best_trees(scores, lengths, projective, bool(single_root))
    return _kernels.best_trees(scores, lengths, projective, single_root)[0]
