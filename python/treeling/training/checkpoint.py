"""This module saves an unfinished run, in one safetensors file for each stage."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

import safetensors
import torch
from torch import Tensor, nn

from treeling._util import distributed
from treeling._util.files import open_output, remove_work
from treeling._util.locks import locked
from treeling.corpus import Segmenter
from treeling.errors import InputError
from treeling.model.folder import MODEL
from treeling.model.migrations import (
    migrate_job,
    recipe_for_finished,
    recipe_for_job,
    segmenter_version_of_job,
)
from treeling.model.storage.format import FolderFormat
from treeling.model.storage.tensorfile import read_metadata, read_tensors, serialized
from treeling.model.weights import live_weights, restore_weights, take_prefixed, with_prefix
from treeling.recipes import Recipe, flatten

FORMAT = "1"


RunDescription: TypeAlias = dict[str, Any]
"""All that decides a stage's result, as JSON by name. A stage resumes only from an equal one."""

# They change when a run is saved and how much memory it takes, not what it learns.
_INCIDENTAL = (".checkpoint_seconds", ".batch_pieces")


def describe_run(recipe: Recipe, sections: Iterable[str], facts: RunDescription) -> RunDescription:
    """Return the settings of these sections of the recipe, together with `facts`."""
    dumped = recipe.model_dump(mode="json", include=set(sections))
    return {key: value for key, value in flatten(dumped) if not key.endswith(_INCIDENTAL)} | facts


@dataclass
class Progress:
    """Progress says how far a stage has come. Batches and dropout follow from `step` alone."""

    step: int = 0
    seconds: float = 0.0
    best_score: float = -float("inf")
    best_weights: dict[str, Tensor] = field(default_factory=dict)
    history: list[dict[str, Any]] = field(default_factory=list)


@dataclass
class Checkpoint:
    """A checkpoint is the file of one stage, which is always replaced whole."""

    path: Path
    description: RunDescription

    def save(self, model: nn.Module, optimizer: torch.optim.Optimizer, progress: Progress) -> None:
        """Replace the file by the present state."""
        tensors = with_prefix("model", live_weights(model))
        tensors |= with_prefix("best", progress.best_weights)
        for number, state in optimizer.state_dict()["state"].items():
            tensors |= with_prefix(str(number), state)
        metadata = {
            name: str(getattr(progress, name)) for name in ("step", "seconds", "best_score")
        }
        metadata |= {"format": FORMAT, "job": json.dumps(self.description)}
        metadata["history"] = json.dumps(progress.history)
        with open_output(self.path) as file:
            file.writelines(serialized(tensors, metadata))

    def restore(self, model: nn.Module, optimizer: torch.optim.Optimizer) -> Progress:
        """Load the saved state, and return its progress: none, if nothing is saved."""
        if not self.path.exists():
            return Progress()
        try:
            metadata = read_metadata(self.path)
            self._check_job(metadata)
            # The model's are read first and let go, so that they add nothing to the peak.
            tensors = read_tensors(self.path, lambda name: name.startswith("model/"))
            restore_weights(model, take_prefixed("model", tensors))
            tensors = read_tensors(self.path, lambda name: not name.startswith("model/"))
            best_weights = take_prefixed("best", tensors)
            numbers = {name.partition("/")[0] for name in tensors}
            state = {int(number): take_prefixed(number, tensors) for number in numbers}
            optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
            seconds, best_score = float(metadata["seconds"]), float(metadata["best_score"])
            history = json.loads(metadata["history"])
            return Progress(int(metadata["step"]), seconds, best_score, best_weights, history)
        except (ValueError, KeyError, safetensors.SafetensorError) as error:
            raise InputError(
                f"{self.path}: cannot be resumed: {error}. "
                f"Repeat the first command, or delete {self.path.parent} to start again."
            ) from error

    def _check_job(self, metadata: dict[str, str]) -> None:
        if metadata["format"] != FORMAT:
            raise ValueError("a later version of Treeling wrote it")
        saved = migrate_job(json.loads(metadata["job"]))
        if changed := [
            name for name, value in saved.items() if value != self.description.get(name)
        ]:
            raise ValueError(f"that run differed in its {' and '.join(changed)}")


class Checkpoints:
    """This folder beside an output holds its run's checkpoints until the output is written."""

    def __init__(self, folder: Path, *, resume: bool) -> None:
        self.folder = folder
        self._is_stale = not resume

    def stage(self, name: str, description: RunDescription) -> Checkpoint:
        """Return the checkpoint of a stage, once all processes are seen to agree on it."""
        if self._is_stale:  # only now, when the new run is sure to start
            self.clear()
        mine = {
            key: value for key, value in description.items() if key != "encoder"
        }  # which has paths
        theirs = distributed.run_on_main(lambda: mine)
        if distributed.all_reduce_sum([mine != theirs])[0]:
            raise InputError("the processes differ in data or settings. Give all the same files.")
        return Checkpoint(self.folder / f"{name}.stage", description)

    def clear(self) -> None:
        """Remove the files of all stages."""
        distributed.run_on_main(lambda: remove_work(self.folder, ".stage"))
        self._is_stale = False


def _folder_beside(output: Path) -> Path:
    place = output.resolve()
    return place.parent / f"{place.name}.checkpoint"


def _stopped_job(output: Path) -> RunDescription | None:
    for path in _folder_beside(output).glob("*.stage"):
        # Damage is reported when the stage is restored.
        with suppress(ValueError, KeyError, safetensors.SafetensorError):
            return dict(json.loads(read_metadata(path)["job"]))
    return None


def resumed_segmenter_version(output: Path) -> int:
    """Return the version of the rules that cut the raw text of a stopped or finished run."""
    if job := _stopped_job(output):
        return segmenter_version_of_job(job)
    finished = MODEL.peek(output)
    return (
        Segmenter(json.dumps(finished.segmenter)).version if finished and finished.segmenter else 2
    )


def resumed_recipe(recipe: Recipe, output: Path) -> Recipe:
    """Return the recipe without what was added after a stopped or finished run began."""
    if job := _stopped_job(output):
        return recipe_for_job(recipe, job)
    finished = MODEL.peek(output)
    return recipe_for_finished(recipe, finished.recipe) if finished else recipe


@contextmanager
def lock_run(
    output: Path, kind: FolderFormat[Any], *, resume: bool, force: bool
) -> Iterator[Checkpoints]:
    """Keep other runs away from `output`. Its checkpoints go once the block has succeeded."""
    checkpoints = Checkpoints(_folder_beside(output), resume=resume)

    def check() -> None:
        is_stopped = any(checkpoints.folder.glob("*.stage"))
        if is_stopped and kind.is_at(output) and not force:
            raise InputError(
                f"{checkpoints.folder}: holds a stopped run that was to replace {output}. "
                "Give --resume and --force together to finish it."
            )
        kind.check_destination(output, force=force)
        if is_stopped and not (resume or force):
            raise InputError(
                f"{checkpoints.folder}: holds a stopped run. "
                "Add --resume to finish it, or --force to start again."
            )

    with locked(output):
        distributed.run_on_main(check)
        yield checkpoints
        checkpoints.clear()
