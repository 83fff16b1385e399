"""A module's trained weights are those that training changes, and all that is ever saved."""

import torch
from torch import Tensor, nn

__all__ = [
    "is_same_signature",
    "live_weights",
    "restore_weights",
    "take_prefixed",
    "trained_weights",
    "with_prefix",
]


def trained_weights(module: nn.Module) -> dict[str, Tensor]:
    """Return a copy, on the CPU, of a module's trained tensors."""
    return {
        name: tensor.detach().to("cpu", copy=True).contiguous()
        for name, tensor in live_weights(module).items()
    }


def restore_weights(module: nn.Module, weights: dict[str, Tensor]) -> None:
    """Load `weights`, or raise ValueError unless they are exactly the module's trained tensors."""
    wanted = {name: tensor.shape for name, tensor in live_weights(module).items()}
    given = {name: tensor.shape for name, tensor in weights.items()}
    if misfits := wanted.items() ^ given.items():
        raise ValueError(f"the tensor {min(misfits)[0]} does not fit the settings")
    module.load_state_dict(weights, strict=False)


def live_weights(module: nn.Module) -> dict[str, Tensor]:
    """Return the trained tensors themselves, on their device. They change as training goes on."""
    parameters = module.named_parameters(remove_duplicate=False)
    frozen = {name for name, weight in parameters if not weight.requires_grad}
    return {name: tensor for name, tensor in module.state_dict().items() if name not in frozen}


def with_prefix(prefix: str, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    """Return the tensors under the names PREFIX/NAME, so that several sets can share a file."""
    return {f"{prefix}/{name}": tensor for name, tensor in tensors.items()}


def take_prefixed(prefix: str, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    """Remove what `with_prefix` named from `tensors`, and return it under its own names."""
    names = [name for name in tensors if name.startswith(f"{prefix}/")]
    return {name.removeprefix(f"{prefix}/"): tensors.pop(name) for name in names}


def is_same_signature(found: Tensor, expected: Tensor) -> bool:
    """Return whether they are equal but for another device's rounding, far below any retraining."""
    return found.shape == expected.shape and bool(
        torch.dist(found.cpu(), expected) <= 1e-3 * expected.norm()
    )
