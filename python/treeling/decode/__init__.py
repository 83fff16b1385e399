"""Best trees, arc marginals and partition functions under arc-factored scores.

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
from treeling.decode._convert import call, like

if TYPE_CHECKING:
    from collections.abc import Sequence

    from torch import Tensor

__all__ = ["MAX_WORDS", "MAX_WORDS_MST", "mst"]

Array: TypeAlias = "NDArray[Any] | Sequence[Any]"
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
    """The best tree, crossing arcs allowed, by Chu-Liu-Edmonds in O(n²).

    Returns int64 heads `[n+1]` or `[batch, n+1]`, with -1 at ROOT and at padding.
    """
    heads = _best_trees(scores, lengths, False, single_root)
    if heads is None:
        return like(scores, call(_best_trees, scores, lengths, False, single_root))
    return heads
