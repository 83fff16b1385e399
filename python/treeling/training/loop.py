"""The one training loop."""

import math
import random
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import torch
from accelerate import Accelerator
from torch import nn

from treeling.errors import InputError
from treeling.model.weights import restore_weights, trained_weights
from treeling.progress import format_duration, log, progress_bar
from treeling.recipes.settings import LoopSettings
from treeling.training.checkpoint import Checkpoint, Progress

# A run that will take longer says so after its first steps.
ESTIMATE_FROM_SECONDS = 120
ESTIMATE_AFTER_SECONDS = 10

Step = Sequence[tuple[object, float]]
"""The batches whose gradients add up to one update, each with its share of the loss."""


class Task(NamedTuple):
    model: nn.Module  # maps a batch to its loss
    steps_from: Callable[[int], Iterator[Step]]  # the same steps in every run
    steps: int
    seconds: float = math.inf  # training ends when either budget is spent
    validate: Callable[[], float] | None = None  # scores the model; higher is better

    def share_done(self, progress: Progress) -> float:
        return min(max(progress.step / self.steps, progress.seconds / self.seconds), 1)


@contextmanager
def seeded(*seed: object) -> Iterator[None]:
    """Random numbers that depend on `seed` alone, leaving the caller's generator as it was."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(random.Random(repr(seed)).getrandbits(63))
        yield


def fit(
    task: Task, settings: LoopSettings, seed: int, checkpoint: Checkpoint | None = None
) -> Progress:
    """Train `task.model` in place. It ends with its best validated weights, or else its last."""
    accelerator = Accelerator()
    trained = [weight for weight in task.model.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(
        trained, betas=settings.adam_betas, weight_decay=settings.weight_decay, fused=True
    )
    progress = checkpoint.restore(task.model, optimizer) if checkpoint else Progress()
    if progress.step:
        log.info("Resuming at step %d", progress.step)
    model, optimizer = accelerator.prepare(task.model, optimizer)
    steps = task.steps_from(progress.step)
    saved_at = time.monotonic()
    with progress_bar("training", "steps", task.steps, progress.step) as bar:
        while (done := task.share_done(progress)) < 1:
            started = time.monotonic()
            for group in optimizer.param_groups:
                group["lr"] = learning_rate(done, task.steps, settings)
            loss = 0.0
            with seeded(seed, progress.step):
                for batch, share in next(steps):
                    part = model.train()(batch) * share
                    accelerator.backward(part)
                    loss += part.item()
            if not math.isfinite(loss):
                raise InputError(
                    f"training diverged at step {progress.step + 1}. Lower its learning_rate."
                )
            accelerator.clip_grad_norm_(trained, settings.max_gradient_norm)
            optimizer.step()
            optimizer.zero_grad()
            _advance(task, progress, time.monotonic() - started)
            now_done = task.share_done(progress)
            bar.total = round(progress.step / now_done)
            bar.set_postfix_str(f"loss {loss:.2f}", refresh=False)
            bar.update()
            is_due = int(now_done * settings.validations) > int(done * settings.validations)
            if task.validate and is_due and (score := task.validate()) >= progress.best_score:
                progress.best_score, progress.best_weights = score, trained_weights(task.model)
            is_due = now_done == 1 or time.monotonic() - saved_at >= settings.checkpoint_seconds
            if checkpoint and is_due:
                checkpoint.save(task.model, optimizer, progress)
                saved_at = time.monotonic()
    if progress.best_weights:
        restore_weights(task.model, progress.best_weights)
    return progress


def learning_rate(done: float, steps: int, settings: LoopSettings) -> float:
    """A straight line up to the peak, and a straight line down to zero."""
    rising = (done + 1 / steps) / (settings.warmup + 1 / steps)
    return settings.learning_rate * min(rising, (1 - done) / (1 - settings.warmup))


def _advance(task: Task, progress: Progress, seconds: float) -> None:
    progress.step += 1
    progress.seconds += seconds
    if progress.seconds - seconds < ESTIMATE_AFTER_SECONDS <= progress.seconds:
        left = progress.seconds * (1 / task.share_done(progress) - 1)
        if left > ESTIMATE_FROM_SECONDS:
            log.info("About %s to go", format_duration(left))
