"""This module converts arguments to the arrays that the core reads, and results back."""

import operator
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, SupportsIndex, TypeAlias, TypeGuard

import numpy as np
from numpy.typing import NDArray

from treeling.errors import InputError

if TYPE_CHECKING:
    from torch import Tensor

Array: TypeAlias = NDArray[Any] | Sequence[Any]
Floats: TypeAlias = NDArray[np.floating[Any]]
Heads: TypeAlias = NDArray[np.int64]
Lengths: TypeAlias = "Sequence[int] | NDArray[np.integer[Any]] | Tensor | int | None"

UNKNOWN = -1
SEED_LIMIT = 2**63


def is_tensor(value: object) -> "TypeGuard[Tensor]":
    """Return whether a value is a tensor. None exists before torch is imported, so this never
    does.
    """
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.Tensor)


def like(scores: object, result: Any) -> Any:
    """Return `result` as the kind of array that `scores` is, with its device and float type."""
    if is_tensor(scores):
        tensor = result if is_tensor(result) else sys.modules["torch"].from_numpy(result)
        if tensor.is_floating_point() and scores.is_floating_point():
            return tensor.to(scores.device, scores.dtype)
        return tensor if scores.is_cpu else tensor.to(scores.device)
    if isinstance(scores, np.ndarray) and scores.dtype == np.float16 and result.dtype.kind == "f":
        return result.astype(np.float16)
    return result


def scores_array(scores: object) -> NDArray[Any]:
    """Return scores as aligned float32 or float64, with masked ones forbidden."""
    array = _array(scores, "scores")
    if array.dtype.kind not in "fiub":
        raise InputError(f"scores must be real numbers, not {array.dtype}.")
    narrow = array.dtype.kind == "f" and array.itemsize <= 4
    array = array.astype(np.float32 if narrow else np.float64, copy=not array.flags.aligned)
    return array if type(array) is np.ndarray else np.asarray(np.ma.filled(array, -np.inf))


def indices_array(indices: object, name: str) -> Heads:
    """Return heads or labels as contiguous int64, with masked ones unknown."""
    array = _array(indices, name)
    if array.size and array.dtype.kind not in "iu":
        raise InputError(f"{name} must be integers, with -1 for an unknown one, not {array.dtype}.")
    array = array.astype(np.int64, order="C")
    return array if type(array) is np.ndarray else np.asarray(np.ma.filled(array, UNKNOWN))


def indices_like(scores: object, indices: object, name: str) -> Any:
    """Return heads, labels or lengths as the kind of array that `scores` is.

    A tensor's values are not read, since under torch's compiler and transforms it has none.
    """
    if not is_tensor(scores):
        return indices_array(indices, name)
    torch = sys.modules["torch"]
    if torch.compiler.is_compiling() or (is_tensor(indices) and indices.dtype == torch.int64):
        return torch.as_tensor(indices, device=scores.device)
    if is_tensor(indices) and not indices.is_floating_point() and indices.dtype != torch.bool:
        return indices.to(scores.device, torch.int64)
    return like(scores, indices_array(indices, name))


def lengths_like(scores: object, lengths: object) -> Any:
    """Return lengths as a vector of the kind of array that `scores` is."""
    if not is_tensor(scores):
        return lengths_array(lengths)
    is_vector = is_tensor(lengths) and lengths.ndim <= 1
    if not (is_vector or sys.modules["torch"].compiler.is_compiling()):
        lengths = lengths_array(lengths)
    return None if lengths is None else indices_like(scores, lengths, "lengths").reshape(-1)


def lengths_array(lengths: object) -> NDArray[np.int64] | None:
    """Return lengths as a new int64 vector."""
    if lengths is None:
        return None
    array = _array(lengths, "lengths")
    if array.ndim > 1 or (array.size and array.dtype.kind not in "iu"):
        raise InputError(
            f"lengths must be one integer a sentence, not {array.dtype} of shape "
            f"{list(array.shape)}. For a mask of words, pass mask.sum(-1)."
        )
    if type(array) is not np.ndarray and np.ma.is_masked(array):
        raise InputError("a length is masked. To skip a sentence, give it the length 0.")
    return np.array(array, np.int64, ndmin=1)


def whole_number(value: object, name: str) -> int:
    """Return a count or a seed as an `int` that the core can take."""
    if not isinstance(value, int | SupportsIndex) or not 0 <= operator.index(value) < SEED_LIMIT:
        raise InputError(f"{name} must be an integer from 0 to 2**63 - 1, not {value!r}.")
    return operator.index(value)


def _array(values: Any, name: str) -> NDArray[Any]:
    try:
        if is_tensor(values):
            # NumPy has no bfloat16.
            narrow = values.is_floating_point() and values.element_size() < 4
            return (values.float() if narrow else values).numpy(force=True)
        return np.ma.asarray(values) if _has_mask(values) else np.asarray(values)
    except (ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"{name} must be a dense, rectangular array: {error}") from error


def _has_mask(values: object) -> bool:
    # NumPy imports its masked arrays only on their first use.
    masked = sys.modules.get("numpy.ma")
    if masked is None:
        return False
    kinds = set(map(type, values)) if isinstance(values, list | tuple) else {type(values)}
    return any(issubclass(kind, masked.MaskedArray) for kind in kinds)
