"""This module gives the kernels their gradients. It is imported only for a tensor.

A derivative that is not implemented raises; none is silently zero.
"""

from typing import Any

import torch
from torch import Tensor
from torch.autograd.forward_ad import unpack_dual

from treeling.decode._convert import SEED_LIMIT, is_tensor, lengths_array, scores_array
from treeling.decode._operators import is_traced, run


def best_trees(scores: Tensor, lengths: Any, *kind: bool) -> Tensor:
    """Return the heads of the best trees."""
    return run("best_trees", scores.detach(), lengths, *kind)[0]


def marginals(scores: Tensor, lengths: Any, *kind: bool) -> Tensor:
    """Return the marginals, in float32 at least."""
    if not _needs_gradient(scores):
        return run("posterior", scores.detach(), lengths, *kind, True)[0]
    function = _Marginals if is_traced() else _EagerMarginals
    result: Tensor = function.apply(scores, _lengths_tensor(lengths), *kind)
    return result


def value(
    name: str, scores: Any, lengths: Any, kind: tuple[bool, bool], other: Any = None
) -> Tensor:
    """Return the value of a kernel that gives one for each sentence.

    `other` is the heads of `log_prob`, or the second scores of a divergence.
    """
    if not is_tensor(scores):
        scores = torch.tensor(scores_array(scores), device=other.device)
    if other is not None and not is_tensor(other):
        other = torch.as_tensor(other) if is_traced() else torch.tensor(scores_array(other))
    with_gradient = _needs_gradient(scores)
    if not (with_gradient or (other is not None and _needs_gradient(other))):
        return _run_value(name, scores, other, lengths, *kind, False)[1]
    if other is scores:
        other = other.view_as(other)  # torch.compile refuses one tensor as two inputs
    function = _Value if is_traced() else _EagerValue
    result: Tensor = function.apply(
        name, scores, other, _lengths_tensor(lengths), *kind, with_gradient
    )[1]
    # A divergence is kept for the backward pass, and the caller may change the result in place.
    return result.clone() if _is_kl(name, other) else result


def sample(
    scores: Tensor, lengths: Any, kind: tuple[bool, bool], count: int, seed: int | None
) -> Tensor:
    """Return samples. Without a seed, one is drawn from torch's generator."""
    if seed is None:
        drawn = torch.randint(SEED_LIMIT - 1, (), device="cpu")
    else:
        drawn = torch.tensor(seed, device="cpu")
    return run("list_trees", scores.detach(), lengths, *kind, count, drawn)[0]


def kbest(
    scores: Tensor, lengths: Any, kind: tuple[bool, bool], count: int
) -> tuple[Tensor, Tensor]:
    """Return the best trees, and their scores as sums that have a gradient."""
    heads, totals = run("list_trees", scores.detach(), lengths, *kind, count, None)
    if _needs_gradient(scores):
        arcs = scores.gather(-1, heads.mT.clamp(min=0)).where(heads.mT >= 0, 0)  # [..., dep, k]
        totals = totals + (arcs - arcs.detach()).sum(-2)
    return heads, totals


def _needs_gradient(tensor: Tensor) -> bool:
    if tensor.requires_grad and torch.is_grad_enabled():
        return True
    if torch.compiler.is_compiling() or not tensor.is_floating_point():
        return False
    # Under torch.func, and in forward mode, `requires_grad` does not tell.
    return is_traced() or unpack_dual(tensor).tangent is not None


def _is_kl(name: str, other: Tensor | None) -> bool:
    return name == "divergence" and other is not None


def _lengths_tensor(lengths: Any) -> Any:
    if lengths is None or is_tensor(lengths):
        return lengths
    return torch.as_tensor(lengths if is_traced() else lengths_array(lengths))


def _run_value(
    name: str,
    scores: Tensor,
    other: Tensor | None,
    lengths: Any,
    projective: bool,
    single_root: bool,
    with_gradient: bool,
) -> tuple[Tensor, ...]:
    others = () if name == "posterior" else (None if other is None else other.detach(),)
    return run(name, scores.detach(), lengths, projective, single_root, *others, with_gradient)


class _Value(torch.autograd.Function):
    """This is a value for each sentence, whose gradient the same pass finds."""

    generate_vmap_rule = True

    @staticmethod
    def forward(
        name: str,
        scores: Tensor,
        other: Tensor | None,
        lengths: Tensor | None,
        projective: bool,
        single_root: bool,
        with_gradient: bool,
    ) -> tuple[Tensor, ...]:
        return _run_value(name, scores, other, lengths, projective, single_root, with_gradient)

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: tuple[Tensor, Tensor]) -> None:
        ctx.name, ctx.kind, ctx.with_gradient = inputs[0], inputs[4:6], inputs[6]
        ctx.mark_non_differentiable(output[0])
        ctx.set_materialize_grads(False)
        values = output[1] if _is_kl(inputs[0], inputs[2]) else None
        ctx.save_for_backward(*inputs[1:4], output[0], values)

    @staticmethod
    def backward(ctx: Any, _: Any, incoming: Tensor | None) -> tuple[Tensor | None, ...]:
        if incoming is None:
            return (None,) * 7
        scores, other, lengths, gradient, values = ctx.saved_tensors
        incoming, by_scores, by_other = incoming[..., None, None], None, None
        if ctx.name == "posterior" and torch.is_grad_enabled():
            by_scores = incoming * marginals(scores, lengths, *ctx.kind)
        elif ctx.with_gradient:
            by_scores = incoming * _final(gradient, scores, other)
        if ctx.needs_input_grad[2]:
            gap = marginals(other, lengths, *ctx.kind) - marginals(scores, lengths, *ctx.kind).to(
                other.device
            )
            is_finite = values.isfinite()[..., None, None]
            by_other = incoming.where(is_finite, 0).to(other.device) * gap
        return None, by_scores, by_other, None, None, None, None


class _Marginals(torch.autograd.Function):
    """This is the marginals, whose Jacobian is the covariance matrix of the arcs."""

    generate_vmap_rule = True

    @staticmethod
    def forward(
        scores: Tensor, lengths: Tensor | None, projective: bool, single_root: bool
    ) -> Tensor:
        return run("posterior", scores.detach(), lengths, projective, single_root, True)[0]

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
        ctx.kind = inputs[2:]
        ctx.save_for_backward(*inputs[:2])

    @staticmethod
    def backward(ctx: Any, incoming: Tensor) -> tuple[Tensor, None, None, None]:
        scores, lengths = ctx.saved_tensors
        gradient = run("covariance", scores.detach(), lengths, *ctx.kind, incoming.detach())[0]
        return _final(gradient, scores, incoming), None, None, None


def _eager(function: Any) -> Any:
    """Return an autograd function in the older style, which torch.func refuses.

    For the newer style, torch inspects a signature on each call, which takes as long as decoding a
    hundred short sentences.
    """

    def forward(ctx: Any, *inputs: Any) -> Any:
        output = function.forward(*inputs)
        function.setup_context(ctx, inputs, output)
        return output

    methods = {"forward": staticmethod(forward), "backward": staticmethod(function.backward)}
    return type(function.__name__, (torch.autograd.Function,), methods)


_EagerValue, _EagerMarginals = _eager(_Value), _eager(_Marginals)


def _final(gradient: Tensor, scores: Tensor, other: Tensor | None) -> Tensor:
    """Return `gradient`, which raises if it is differentiated by what it depends on."""
    if not torch.is_grad_enabled():
        return gradient
    result: Tensor = _Final.apply(gradient, scores, other)
    return result


class _Final(torch.autograd.Function):
    generate_vmap_rule = True

    @staticmethod
    def forward(gradient: Tensor, scores: Tensor, other: Tensor | None) -> Tensor:
        return gradient.view_as(gradient)

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
        pass

    @staticmethod
    def backward(ctx: Any, incoming: Tensor) -> None:
        raise NotImplementedError(
            "this derivative is not implemented: treeling.decode differentiates log_partition "
            "twice, and marginals, log_prob, entropy and kl once."
        )
