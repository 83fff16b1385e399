"""This module converts arguments to the arrays that the core reads, and results back."""

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeGuard, TypeVar

import numpy as np
from numpy.typing import NDArray

from treeling.errors import InputError

if TYPE_CHECKING:
    from torch import Tensor

Result = TypeVar("Result")


def is_tensor(value: object) -> "TypeGuard[Tensor]":
    """Return whether a value is a tensor. None exists before torch is imported, so this never
    does.
    """
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.Tensor)


def call(
    core: Callable[[object, object, bool, bool], Result | None],
    scores: object,
    lengths: object,
    projective: bool,
    single_root: bool,
) -> Result:
    """Call a function of the core, with the scores and lengths converted to arrays."""
    result = core(_scores_array(scores), _lengths_array(lengths), projective, single_root)
    assert result is not None, "the core accepts every converted argument"
    return result


def like(scores: object, result: NDArray[Any]) -> Any:
    """Return `result` as the kind of array that `scores` is, with its device and float type."""
    if is_tensor(scores):
        tensor = sys.modules["torch"].from_numpy(result)
        if tensor.is_floating_point() and scores.is_floating_point():
            return tensor.to(scores.device, scores.dtype)
        return tensor if scores.is_cpu else tensor.to(scores.device)
    if isinstance(scores, np.ndarray) and scores.dtype == np.float16 and result.dtype.kind == "f":
        return result.astype(np.float16)
    return result


def _array(values: object, name: str) -> NDArray[Any]:
    try:
        if is_tensor(values):
            # NumPy has no bfloat16.
            narrow = values.is_floating_point() and values.element_size() < 4
            return (values.float() if narrow else values).numpy(force=True)
        return np.asarray(values)
    except (ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"{name} must be a dense, rectangular array: {error}") from error


def _scores_array(scores: object) -> NDArray[Any]:
    array = _array(scores, "scores")
    if array.dtype.kind not in "fiub":
        raise InputError(f"scores must be real numbers, not {array.dtype}.")
    narrow = array.dtype.kind == "f" and array.itemsize <= 4
    return array.astype(np.float32 if narrow else np.float64, copy=not array.flags.aligned)


def _lengths_array(lengths: object) -> NDArray[np.int64] | None:
    if lengths is None:
        return None
    array = _array(lengths, "lengths")
    if array.ndim > 1 or (array.size and array.dtype.kind not in "iu"):
        raise InputError(
            f"lengths must be one integer a sentence, not {array.dtype} of shape "
            f"{list(array.shape)}. For a mask of words, pass mask.sum(-1)."
        )
    return np.array(array, np.int64, ndmin=1)
