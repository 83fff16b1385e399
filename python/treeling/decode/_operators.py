"""This module registers the kernels as torch operators, which torch.compile and torch.func need.

It is imported only for a tensor. The operators have no gradients; `_autograd` adds those.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor

from treeling.decode import _kernels
from treeling.decode._convert import is_tensor


def run(name: str, scores: Tensor, lengths: Any, *rest: Any) -> tuple[Tensor, ...]:
    """Return the results of a kernel, on the device of `scores`."""
    if not is_traced():
        # Dispatching would cost more than decoding a short sentence.
        return _run_kernel(name, scores, lengths, *rest)
    if lengths is not None and not is_tensor(lengths):
        lengths = torch.as_tensor(lengths)
    results = getattr(torch.ops.treeling, name)(scores, lengths, *rest)
    return results if isinstance(results, tuple) else (results,)


def is_traced() -> bool:
    """Return whether torch is compiling or transforming, so that a tensor may have no values."""
    return torch.compiler.is_compiling() or torch._C._are_functorch_transforms_active()


def _run_kernel(name: str, scores: Tensor, *rest: Any) -> tuple[Tensor, ...]:
    results = tuple(map(torch.from_numpy, getattr(_kernels, name)(scores, *rest)))
    return results if scores.is_cpu else tuple(result.to(scores.device) for result in results)


def _floats(shape: Any, *inputs: Any) -> Tensor:
    """Return an empty result, in the type that the kernels give for these arrays of scores."""
    narrow = all(array.is_floating_point() and array.element_size() <= 4 for array in inputs)
    result: Tensor = inputs[0].new_empty(shape, dtype=torch.float32 if narrow else torch.float64)
    return result


def _empty_heads(scores: Tensor, *_: Any) -> Tensor:
    return scores.new_empty(scores.shape[:-1], dtype=torch.int64)


def _empty_gradient_and_value(scores: Tensor, *rest: Any) -> tuple[Tensor, Tensor]:
    inputs = [scores, *(other for other in rest if is_tensor(other) and other.is_floating_point())]
    gradient = _floats((0,) if rest[-1] is False else scores.shape, *inputs)
    return gradient, _floats(scores.shape[:-2], *inputs)


def _empty_trees(scores: Tensor, *rest: Any) -> tuple[Tensor, Tensor]:
    count, seed = rest[-2:]
    shape = (*scores.shape[:-2], count)
    heads = scores.new_empty((*shape, scores.shape[-1]), dtype=torch.int64)
    return heads, _floats(shape if seed is None else (0,), scores)


def _implement(name: str, *arguments: Any) -> Any:
    results = _run_kernel(name, *arguments)
    return results if len(results) > 1 else results[0]


def _register(
    name: str, rest: str, fake: Callable[..., Any], returns: str = "(Tensor, Tensor)"
) -> None:
    first = "Tensor scores, Tensor? lengths, bool projective, bool single_root"
    _LIBRARY.define(f"{name}({first}{rest}) -> {returns}")
    _LIBRARY.impl(name, partial(_implement, name), "CompositeExplicitAutograd")
    torch.library.register_fake(f"treeling::{name}", fake, lib=_LIBRARY)


_LIBRARY = torch.library.Library("treeling", "DEF")
_register("best_trees", "", _empty_heads, "Tensor")
_register("posterior", ", bool with_gradient", _empty_gradient_and_value)
_register("log_prob", ", Tensor heads, bool with_gradient", _empty_gradient_and_value)
_register("divergence", ", Tensor? other, bool with_gradient", _empty_gradient_and_value)
_register("covariance", ", Tensor direction", _empty_gradient_and_value)
_register("list_trees", ", SymInt count, Tensor? seed", _empty_trees)
