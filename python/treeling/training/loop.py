"""This module holds the one training loop."""

import math
import os
import random
import time
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import torch
from torch import nn

from treeling._util import distributed
from treeling._util.progress import format_duration, log, progress_bar
from treeling.errors import InputError
from treeling.model.weights import restore_weights, trained_weights
from treeling.recipes.settings import LoopSettings
from treeling.training.checkpoint import Checkpoint, Progress

# A run that will take longer says so after its first steps.
ESTIMATE_FROM_SECONDS = 120
ESTIMATE_AFTER_SECONDS = 10
HALF_PRECISIONS = {"bf16": torch.bfloat16, "fp16": torch.float16}

Step = Sequence[tuple[object, float]]
"""This process's batches of one update, each with its share of the loss of all processes."""


class TrainingJob(NamedTuple):
    """A training job is all that the loop needs: a model, its batches and its budget."""

    model: nn.Module  # maps a batch to its loss
    steps_from: Callable[[int], Iterator[Step]]  # the same steps in every run
    steps: int
    seconds: float = math.inf  # training ends when either budget is spent
    validate: Callable[[Progress], float | None] | None = None  # a score: higher is better
    validate_after: Container[int] = ()  # steps; if none, the settings say how often
    rate_factors: Mapping[str, float] = {}  # of the learning rate, by the model's child
    schedule: Callable[[int], float] | None = None  # a factor by step, in place of the linear one

    def share_done(self, progress: Progress) -> float:
        """Return the share that is spent of whichever budget will end first."""
        return min(max(progress.step / self.steps, progress.seconds / self.seconds), 1)


@contextmanager
def seeded(*seed: object) -> Iterator[None]:
    """Make random numbers depend on `seed` alone, and leave the caller's generator as it was."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(random.Random(repr(seed)).getrandbits(63))
        yield


def fit(
    job: TrainingJob, settings: LoopSettings, seed: int, checkpoint: Checkpoint | None = None
) -> Progress:
    """Train `job.model` in place. It ends with its best validated weights, or its last."""
    updater = _Updater(job, settings)
    progress = checkpoint.restore(job.model, updater.optimizer) if checkpoint else Progress()
    if progress.step:
        log.info("Resuming at step %d", progress.step)
    steps = job.steps_from(progress.step)
    saved_at = time.monotonic()
    with progress_bar("training", "steps", job.steps, progress.step) as bar:
        while (done := job.share_done(progress)) < 1:
            started = time.monotonic()
            if job.schedule:
                factor = job.schedule(progress.step)
            else:
                factor = linear_schedule(done, job.steps, settings.warmup)
            with seeded(seed, progress.step):
                loss = updater.update(next(steps), factor * settings.learning_rate)
            # All processes must agree on when the time is up.
            loss, seconds = distributed.all_reduce_sum([loss, time.monotonic() - started])
            if not math.isfinite(loss):
                raise InputError(
                    f"training diverged at step {progress.step + 1}. Lower its learning_rate."
                )
            _advance(job, progress, seconds / distributed.count())
            now_done = job.share_done(progress)
            bar.total = round(progress.step / now_done)
            bar.set_postfix_str(f"loss {loss:.2f}", refresh=False)
            bar.update()
            is_due = int(now_done * settings.validations) > int(done * settings.validations)
            if job.validate_after:
                is_due = progress.step in job.validate_after or now_done == 1
            if job.validate and is_due:
                score = job.validate(progress)
                if score is not None and score >= progress.best_score:
                    progress.best_score, progress.best_weights = (
                        score,
                        trained_weights(job.model),
                    )
            is_due = now_done == 1 or time.monotonic() - saved_at >= settings.checkpoint_seconds
            if checkpoint and is_due and distributed.rank() == 0:
                checkpoint.save(job.model, updater.optimizer, progress)
                saved_at = time.monotonic()
    if progress.best_weights:
        restore_weights(job.model, progress.best_weights)
    return progress


def linear_schedule(done: float, steps: int, warmup: float) -> float:
    """Return the factor of the learning rate: a line up to 1, and then a line down to zero."""
    return min((done + 1 / steps) / (warmup + 1 / steps), (1 - done) / (1 - warmup))


class _Updater:
    """An updater runs AdamW with mixed precision, clipping and gradients from all processes."""

    def __init__(self, job: TrainingJob, settings: LoopSettings) -> None:
        self.model, self.max_norm = job.model, settings.max_gradient_norm
        by_rate: dict[float, list[nn.Parameter]] = {}
        for name, weight in job.model.named_parameters():
            if weight.requires_grad:
                by_rate.setdefault(job.rate_factors.get(name.partition(".")[0], 1), []).append(
                    weight
                )
        self.rate_factors = list(by_rate)
        self.weights = [weight for group in by_rate.values() for weight in group]
        self.optimizer = torch.optim.AdamW(
            [{"params": group} for group in by_rate.values()],
            betas=settings.adam_betas,
            weight_decay=settings.weight_decay,
            fused=True,
        )
        self.device = distributed.device().type
        self.half = HALF_PRECISIONS.get(_precision(settings))
        self.scaler = torch.amp.GradScaler(self.device, enabled=self.half == torch.float16)

    def update(self, step: Step, learning_rate: float) -> float:
        """Make one update, and return this process's part of the loss."""
        loss = 0.0
        for batch, share in step:
            with torch.autocast(self.device, self.half, enabled=self.half is not None):
                part = self.model.train()(batch) * share
            self.scaler.scale(part).backward()
            loss += part.item()
        if not step:
            self.scaler.scale(torch.zeros((), device=distributed.device()))  # starts the scaler
        distributed.all_reduce_gradients(self.weights)
        self.scaler.unscale_(self.optimizer)
        nn.utils.clip_grad_norm_(self.weights, self.max_norm)
        for group, rate in zip(self.optimizer.param_groups, self.rate_factors, strict=True):
            group["lr"] = rate * learning_rate
        self.scaler.step(self.optimizer)
        self.scaler.update()
        self.optimizer.zero_grad()
        return loss


def _precision(settings: LoopSettings) -> str:
    if settings.precision != "auto":
        return settings.precision
    if (launched := os.environ.get("ACCELERATE_MIXED_PRECISION")) in HALF_PRECISIONS:
        return str(launched)
    has_bf16 = distributed.device().type == "cuda" and torch.cuda.is_bf16_supported(False)
    return "bf16" if has_bf16 else "fp32"


def _advance(job: TrainingJob, progress: Progress, seconds: float) -> None:
    progress.step += 1
    progress.seconds += seconds
    if progress.seconds - seconds < ESTIMATE_AFTER_SECONDS <= progress.seconds:
        left = progress.seconds * (1 / job.share_done(progress) - 1)
        if left > ESTIMATE_FROM_SECONDS:
            log.info("About %s to go", format_duration(left))
