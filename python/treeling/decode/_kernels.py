"""This module calls the core on anything that NumPy can read, and gives arrays back.

Each function takes scores, lengths, `projective` and `single_root` first. A gradient that is not
wanted comes back empty.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from treeling._core import trees
from treeling.decode._convert import Floats, Heads, indices_array, lengths_array, scores_array

Result = TypeVar("Result")


def best_trees(*arguments: Any) -> tuple[Heads]:
    """Return the heads of the best trees."""
    return (_call(trees.best_trees, *arguments),)


def posterior(*arguments: Any) -> tuple[Floats, Floats]:
    """Return marginals and log-partitions, given also whether the marginals are wanted."""
    return _call(trees.posterior, *arguments)


def log_prob(*arguments: Any) -> tuple[Floats, Floats]:
    """Return gradients and log-probabilities, given also heads and whether gradients are wanted."""
    *first, heads, with_gradient = arguments
    return _call(trees.log_prob, *first, indices_array(heads, "heads"), with_gradient)


def divergence(scores: object, *arguments: Any) -> tuple[Floats, Floats]:
    """Return gradients and divergences, given also other scores and whether gradients are wanted.

    With `None` for the other scores, it returns entropies.
    """
    *options, other, with_gradient = arguments
    if other is not None:
        scores, other = _of_one_type(scores, other)
    return _call(trees.divergence, scores, *options, other, with_gradient)


def covariance(scores: object, *arguments: Any) -> tuple[Floats, Floats]:
    """Return the marginals' derivatives in a given direction, and the direction's expectation."""
    *options, direction = arguments
    scores, direction = _of_one_type(scores, direction)
    return _call(trees.covariance, scores, *options, direction)


def list_trees(*arguments: Any) -> tuple[Heads, Floats]:
    """Return samples given also a count and a seed, or with no seed the best trees and scores."""
    *first, seed = arguments
    return _call(trees.list_trees, *first, None if seed is None else int(seed))


def _call(
    core: Callable[..., Result | None], scores: object, lengths: object, *rest: Any
) -> Result:
    # The core would read a masked array without its mask.
    result = core(scores, lengths, *rest) if type(scores) is np.ndarray else None
    if result is None:
        result = core(scores_array(scores), lengths_array(lengths), *rest)
    assert result is not None, "the core accepts every converted argument"
    return result


def _of_one_type(first: object, second: object) -> tuple[Floats, Floats]:
    arrays = scores_array(first), scores_array(second)
    dtype = np.result_type(*arrays)
    return arrays[0].astype(dtype, copy=False), arrays[1].astype(dtype, copy=False)
