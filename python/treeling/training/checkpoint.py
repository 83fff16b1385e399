"""The state of an unfinished run, in one safetensors file that is replaced whole."""

from dataclasses import dataclass, field
from pathlib import Path

import safetensors.torch
import torch
from torch import Tensor, nn

from treeling.errors import InputError
from treeling.files import open_output
from treeling.model.weights import restore_weights, trained_weights
from treeling.recipes.settings import Strict

FORMAT = "1"


@dataclass
class Progress:
    """Batch order, dropout and the learning rate all follow from `step`."""

    step: int = 0
    best_score: float = -float("inf")
    best_weights: dict[str, Tensor] = field(default_factory=dict)


@dataclass
class Checkpoint:
    path: Path
    job: Strict  # a run resumes only from a checkpoint of an equal job

    def save(self, model: nn.Module, optimizer: torch.optim.Optimizer, progress: Progress) -> None:
        groups = {"model": trained_weights(model), "best": progress.best_weights}
        groups |= {str(number): state for number, state in optimizer.state_dict()["state"].items()}
        tensors = {
            f"{group}/{name}": tensor
            for group, members in groups.items()
            for name, tensor in members.items()
        }
        metadata = {
            "format": FORMAT,
            "job": self.job.model_dump_json(),
            "step": str(progress.step),
            "best_score": str(progress.best_score),
        }
        with open_output(self.path) as file:
            file.write(safetensors.torch.save(tensors, metadata))

    def restore(self, model: nn.Module, optimizer: torch.optim.Optimizer) -> Progress:
        """Where the saved run stood, or the start if nothing is saved."""
        if not self.path.exists():
            return Progress()
        groups: dict[str, dict[str, Tensor]] = {}
        try:
            with safetensors.safe_open(self.path, "pt") as file:
                metadata = file.metadata() or {}
                self._check_job(metadata)
                for key in file.keys():  # noqa: SIM118 (not a dict)
                    group, _, name = key.partition("/")
                    groups.setdefault(group, {})[name] = file.get_tensor(key).clone()
            restore_weights(model, groups.pop("model"))
            best_weights = groups.pop("best", {})
            state = {int(number): tensors for number, tensors in groups.items()}
            optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
            return Progress(int(metadata["step"]), float(metadata["best_score"]), best_weights)
        except (ValueError, KeyError, safetensors.SafetensorError) as error:
            raise InputError(
                f"{self.path}: cannot be resumed: {error}. "
                "Repeat the first command with --resume, or start again with --force alone."
            ) from error

    def _check_job(self, metadata: dict[str, str]) -> None:
        if metadata["format"] != FORMAT:
            raise ValueError("a later version of Treeling wrote it")
        saved = dict(self.job.model_validate_json(metadata["job"]))
        if changed := [name for name, value in self.job if value != saved[name]]:
            raise ValueError(f"that run differed in its {' and '.join(changed)}")
