"""This package finds best trees, arc marginals and partition functions of arc-factored scores.

`scores` is `[n+1, n+1]` or `[batch, n+1, n+1]`, indexed `[dependent, head]` with ROOT at 0, as a
NumPy array or a torch tensor; the same kind comes back. It is never changed, and no other thread
may change it during a call. ROOT's row, the diagonal and padding are ignored. `-inf` forbids an
arc. `lengths` counts each sentence's words without ROOT. With `single_root`, exactly one word
hangs from ROOT.

NaN, `+inf`, no possible tree, and wrong shapes or lengths raise `ValueError`, naming the sentence.
"""

from typing import TYPE_CHECKING, Any, TypeAlias, overload

import numpy as np
from numpy.typing import NDArray

from treeling._core import trees as _trees
from treeling.decode._convert import call, is_tensor, like

if TYPE_CHECKING:
    from collections.abc import Sequence

    from torch import Tensor

__all__ = ["MAX_WORDS", "MAX_WORDS_MST", "eisner", "log_partition", "marginals", "mst"]

Array: TypeAlias = "NDArray[Any] | Sequence[Any]"
Floats: TypeAlias = NDArray[np.floating[Any]]
Lengths: TypeAlias = "Sequence[int] | NDArray[np.integer[Any]] | Tensor | int | None"

MAX_WORDS = _trees.MAX_WORDS_CUBIC
"""The longest sentence for `eisner`, `marginals` and `log_partition`."""
MAX_WORDS_MST = _trees.MAX_WORDS_QUADRATIC
"""The longest sentence for `mst`."""

_best_trees = _trees.best_trees


@overload
def mst(scores: "Tensor", lengths: Lengths = None, single_root: bool = True) -> "Tensor": ...
@overload
def mst(scores: Array, lengths: Lengths = None, single_root: bool = True) -> NDArray[np.int64]: ...
def mst(scores: object, lengths: Lengths = None, single_root: bool = True) -> Any:
    """Return the best tree, crossing arcs allowed, by Chu-Liu-Edmonds in O(n²).

    Returns int64 heads `[n+1]` or `[batch, n+1]`, with -1 at ROOT and at padding.
    """
    heads = _best_trees(scores, lengths, False, single_root)
    if heads is None:
        return like(scores, call(_best_trees, scores, lengths, False, single_root))
    return heads


@overload
def eisner(scores: "Tensor", lengths: Lengths = None, single_root: bool = True) -> "Tensor": ...
@overload
def eisner(
    scores: Array, lengths: Lengths = None, single_root: bool = True
) -> NDArray[np.int64]: ...
def eisner(scores: object, lengths: Lengths = None, single_root: bool = True) -> Any:
    """Return the best projective tree, by Eisner's algorithm in O(n³).

    Returns int64 heads `[n+1]` or `[batch, n+1]`, with -1 at ROOT and at padding.
    """
    heads = _best_trees(scores, lengths, True, single_root)
    if heads is None:
        return like(scores, call(_best_trees, scores, lengths, True, single_root))
    return heads


@overload
def marginals(
    scores: "Tensor", lengths: Lengths = None, projective: bool = True, single_root: bool = True
) -> "Tensor": ...
@overload
def marginals(
    scores: Array, lengths: Lengths = None, projective: bool = True, single_root: bool = True
) -> Floats: ...
def marginals(
    scores: object, lengths: Lengths = None, projective: bool = True, single_root: bool = True
) -> Any:
    """Return the probability of each arc, when a tree's is proportional to `exp` of its score.

    By Inside-Outside if `projective`, else by the matrix-tree theorem; both take O(n³).
    Returns the shape and float type of `scores`: each word's row sums to 1, and the rest is 0.
    The result carries no gradient.
    """
    return like(scores, _posterior(scores, lengths, projective, single_root)[0])


@overload
def log_partition(
    scores: "Tensor", lengths: Lengths = None, projective: bool = True, single_root: bool = True
) -> "Tensor": ...
@overload
def log_partition(
    scores: Array, lengths: Lengths = None, projective: bool = True, single_root: bool = True
) -> Floats: ...
def log_partition(
    scores: object, lengths: Lengths = None, projective: bool = True, single_root: bool = True
) -> Any:
    """Return the log of the sum, over all trees, of `exp` of their scores.

    Returns a scalar or `[batch]`, in float32 at least. For a tensor that requires a gradient it is
    differentiable once, and its gradient is `marginals`.
    """
    gradient, total = _posterior(scores, lengths, projective, single_root)
    if not is_tensor(scores):
        return total[()]
    from treeling.decode._autograd import with_gradient

    return with_gradient(scores, total, gradient)


def _posterior(*arguments: Any) -> tuple[Floats, Floats]:
    return _trees.posterior(*arguments) or call(_trees.posterior, *arguments)
