"""The part of a module that training changes: all that is ever saved."""

from torch import Tensor, nn


def trained_weights(module: nn.Module) -> dict[str, Tensor]:
    """A copy, on the CPU."""
    return {
        name: tensor.detach().to("cpu", copy=True).contiguous()
        for name, tensor in _trained(module).items()
    }


def restore_weights(module: nn.Module, weights: dict[str, Tensor]) -> None:
    """Raises ValueError unless `weights` holds exactly the module's trained tensors."""
    wanted = {name: tensor.shape for name, tensor in _trained(module).items()}
    given = {name: tensor.shape for name, tensor in weights.items()}
    if misfits := wanted.items() ^ given.items():
        raise ValueError(f"the tensor {min(misfits)[0]} does not fit the settings")
    module.load_state_dict(weights, strict=False)


def _trained(module: nn.Module) -> dict[str, Tensor]:
    parameters = module.named_parameters(remove_duplicate=False)
    frozen = {name for name, weight in parameters if not weight.requires_grad}
    return {name: tensor for name, tensor in module.state_dict().items() if name not in frozen}
