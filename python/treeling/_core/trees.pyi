from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

__all__ = [
    "MAX_THREADS",
    "MAX_WORDS_CUBIC",
    "MAX_WORDS_QUADRATIC",
    "best_trees",
    "covariance",
    "divergence",
    "list_trees",
    "log_prob",
    "posterior",
    "set_thread_count",
    "thread_count",
]

_Floats: TypeAlias = NDArray[np.floating[Any]]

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
    scores: object, lengths: object, projective: bool, single_root: bool, with_gradient: bool, /
) -> tuple[_Floats, _Floats] | None: ...
def log_prob(
    scores: object,
    lengths: object,
    projective: bool,
    single_root: bool,
    heads: NDArray[np.int64],
    with_gradient: bool,
    /,
) -> tuple[_Floats, _Floats] | None: ...
def divergence(
    scores: object,
    lengths: object,
    projective: bool,
    single_root: bool,
    other: _Floats | None,
    with_gradient: bool,
    /,
) -> tuple[_Floats, _Floats] | None: ...
def covariance(
    scores: object, lengths: object, projective: bool, single_root: bool, direction: _Floats, /
) -> tuple[_Floats, _Floats] | None: ...
def list_trees(
    scores: object,
    lengths: object,
    projective: bool,
    single_root: bool,
    count: int,
    seed: int | None,
    /,
) -> tuple[NDArray[np.int64], _Floats] | None: ...
