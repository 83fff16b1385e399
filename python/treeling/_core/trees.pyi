from typing import Any

import numpy as np
from numpy.typing import NDArray

__all__ = [
    "MAX_THREADS",
    "MAX_WORDS_CUBIC",
    "MAX_WORDS_QUADRATIC",
    "best_trees",
    "posterior",
    "set_thread_count",
    "thread_count",
]

MAX_THREADS: int
MAX_WORDS_QUADRATIC: int
MAX_WORDS_CUBIC: int

def thread_count() -> int: ...
def set_thread_count(count: int | None) -> None: ...

# These give None unless `scores` is an aligned float32 or float64 array,
# and `lengths` is None or a contiguous int64 vector.
def best_trees(
    scores: object, lengths: object, projective: bool, single_root: bool, /
) -> NDArray[np.int64] | None: ...
def posterior(
    scores: object, lengths: object, projective: bool, single_root: bool, /
) -> tuple[NDArray[np.floating[Any]], NDArray[np.floating[Any]]] | None: ...
