"""The one training loop."""

import random
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Protocol

import torch
from accelerate import Accelerator
from torch import nn

from treeling.errors import InputError
from treeling.model.weights import restore_weights, trained_weights
from treeling.progress import log, progress_bar
from treeling.recipes.settings import TrainingSettings
from treeling.training.checkpoint import Checkpoint, Progress

ADAM_BETAS = (0.9, 0.95)


class Task(Protocol):
    """What the loop trains."""

    @property
    def model(self) -> nn.Module:
        """Maps a batch to its loss."""

    @property
    def steps(self) -> int: ...

    @property
    def validate(self) -> Callable[[], float] | None:
        """Scores the model as it stands; higher is better."""

    def batches(self, start: int) -> Iterator[object]:
        """The batches from step `start` on, the same in every run."""


@contextmanager
def seeded(*seed: object) -> Iterator[None]:
    """Random numbers that depend on `seed` alone, leaving the caller's generator as it was."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(random.Random(repr(seed)).getrandbits(63))
        yield


def fit(
    task: Task,
    settings: TrainingSettings,
    accelerator: Accelerator,
    seed: int,
    checkpoint: Checkpoint | None = None,
) -> None:
    """Train `task.model` in place. It ends with its best validated weights, or else its last."""
    trained = [weight for weight in task.model.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(
        trained, betas=ADAM_BETAS, weight_decay=settings.weight_decay, fused=True
    )
    progress = checkpoint.restore(task.model, optimizer) if checkpoint else Progress()
    if progress.step:
        log.info("Resuming at step %d of %d", progress.step, task.steps)
    model, optimizer = accelerator.prepare(task.model, optimizer)
    batches = task.batches(progress.step)
    validate_at = {
        -(-task.steps * (k + 1) // settings.validations) for k in range(settings.validations)
    }
    saved_at = time.monotonic()
    with progress_bar("training", "steps", task.steps, progress.step) as bar:
        while progress.step < task.steps:
            for group in optimizer.param_groups:
                group["lr"] = learning_rate(progress.step, task.steps, settings)
            with seeded(seed, progress.step):
                loss = model.train()(next(batches))
                accelerator.backward(loss)
            if not loss.isfinite():
                raise InputError(
                    f"training diverged at step {progress.step + 1}. Lower training.learning_rate."
                )
            accelerator.clip_grad_norm_(trained, settings.max_gradient_norm)
            optimizer.step()
            optimizer.zero_grad()
            progress.step += 1
            bar.set_postfix_str(f"loss {loss.item():.2f}", refresh=False)
            bar.update()
            if task.validate and progress.step in validate_at:
                with bar.external_write_mode():
                    score = task.validate()
                if score >= progress.best_score:
                    progress.best_score, progress.best_weights = score, trained_weights(task.model)
            if checkpoint and time.monotonic() - saved_at >= settings.checkpoint_seconds:
                checkpoint.save(task.model, optimizer, progress)
                saved_at = time.monotonic()
    if progress.best_weights:
        restore_weights(task.model, progress.best_weights)


def learning_rate(step: int, steps: int, settings: TrainingSettings) -> float:
    """A straight line up to the peak, and a straight line down to zero."""
    warmup = int(settings.warmup * steps)
    return settings.learning_rate * min(
        (step + 1) / (warmup + 1), (steps - step) / (steps - warmup)
    )
