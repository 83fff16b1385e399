"""This module manages a training run's files: its checkpoints, history and model folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from treeling._util import distributed
from treeling._util.progress import log
from treeling.model.folder import MODEL, Model, Provenance, save_model
from treeling.training.checkpoint import Checkpoints, lock_run


@dataclass(frozen=True)
class Run:
    """A run names the places that training writes to. With no folder, nothing is written."""

    folder: Path | None = None
    checkpoints: Checkpoints | None = None
    force: bool = False

    @property
    def history_path(self) -> Path | None:
        """The file for the scores of watched treebanks."""
        return Path(f"{self.folder.resolve()}.history.jsonl") if self.folder else None

    def save(self, model: Model) -> None:
        """Write the finished model, if the run has a folder."""
        if folder := self.folder:
            distributed.run_on_main(lambda: save_model(model, folder, force=self.force))
            log.info("Saved %s", folder)


@contextmanager
def open_run(folder: Path | None, *, resume: bool, force: bool) -> Iterator[Run]:
    """Lock the folder for a run. Its checkpoints are removed once the block has succeeded."""
    if folder is None:
        yield Run()
    else:
        with lock_run(folder, MODEL, resume=resume, force=force) as checkpoints:
            yield Run(folder, checkpoints, force)


def is_finished(folder: Path | None, provenance: Provenance) -> bool:
    """Return whether the folder holds the very model that this run would make."""
    saved = MODEL.peek(folder) if folder else None
    if saved is None or saved.origin != provenance:
        return False
    log.info("%s is already trained", folder)
    return True
