"""This module runs the stages of adaptation in order, and estimates their time."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from treeling._util import distributed
from treeling._util.files import Paths, StrPath
from treeling._util.hashes import digest
from treeling._util.progress import format_duration, log
from treeling.adapt.raw import RawText, read_raw
from treeling.adapt.stages import (
    MaskedLMStage,
    add_vocabulary,
    choose_scheme,
    plan_stages,
    without_private_pieces,
)
from treeling.corpus import Sentence
from treeling.model.encoder import downloads
from treeling.model.encoder.spec import ADAPTED_ENCODER, EncoderSpec
from treeling.model.encoder.tokenizer import SubwordTokenizer
from treeling.recipes import DEFAULT_RECIPE, Recipe, load_recipe
from treeling.training.checkpoint import RunDescription, describe_run, lock_run, resumed_recipe
from treeling.training.loop import fit


def adapt(
    raw: Paths,
    output: StrPath,
    *,
    recipe: StrPath | Recipe = DEFAULT_RECIPE,
    encoder: StrPath | None = None,
    seed: int = 0,
    settings: Mapping[str, object] | None = None,
    exclude: Iterable[Sentence] = (),
    resume: bool = False,
    force: bool = False,
    reuse: bool = False,
) -> dict[str, tuple[float, float]]:
    """Write an adapted encoder, which any recipe takes as its encoder.

    Returns each stage's held-out loss before and after. Sentences in `exclude` are left out of the
    text. With `reuse` or `resume`, an output that this same job has finished is kept as it is.
    The other options are those of `treeling.train`.
    """
    chosen, folder = load_recipe(recipe, settings, encoder), Path(output)
    saved = ADAPTED_ENCODER.peek(folder) if resume or reuse else None
    if saved and not force:
        chosen = chosen.with_encoder(reading=saved.adaptation.reading)
    if resume:
        chosen = resumed_recipe(chosen, folder)
    text = read_raw(raw, exclude, chosen.encoder.reading)
    job = describe_adaptation(text, chosen, seed)
    job_sha256 = digest(sorted(job.items()))
    if saved and saved.job_sha256 == job_sha256:
        log.info("%s is already adapted", folder)
        return saved.held_out_loss
    with lock_run(folder, ADAPTED_ENCODER, resume=resume, force=force) as checkpoints:
        spec = add_vocabulary(text, chosen, seed)
        tokenizer = SubwordTokenizer.of(spec)
        seconds = _estimate(spec, text, chosen, tokenizer)
        log.info("Adapting takes about %s", format_duration(seconds))
        job |= {"encoder": downloads.revision(spec.base), "new pieces": digest(spec.pieces)}
        losses = {}
        for module, budget in plan_stages(chosen).items():
            stage = MaskedLMStage(spec, module, text, chosen, seed, tokenizer)
            training_job = stage.training_job(budget)
            if stage.settings.validations > 1:
                training_job = training_job._replace(validate=stage.log_loss)
            before = stage.held_out_loss()
            done = fit(training_job, stage.settings, seed, checkpoints.stage(stage.name, job))
            after = stage.held_out_loss()
            losses[stage.name] = before, after
            log.info(
                "%s: held-out loss %.2f to %.2f in %d steps, %s",
                stage.name,
                before,
                after,
                done.step,
                format_duration(done.seconds),
            )
            spec = stage.result(spec)
            del stage, training_job  # before the next stage loads its own encoder
        spec = without_private_pieces(spec, text, tokenizer)
        distributed.run_on_main(lambda: spec.save(folder, job_sha256, losses, force=force))
    log.info("Saved %s", folder)
    return losses


def describe_adaptation(text: RawText, recipe: Recipe, seed: int) -> RunDescription:
    """Return all that decides an adapted encoder, and refuse a scheme that misfits the text."""
    facts = {
        "encoder.name": recipe.encoder.name,
        "modules.kind": recipe.modules.kind,
        "adapt.scheme": digest([choose_scheme(text, recipe.adapt.scheme).table]),
        "seed": seed,
        "raw text": text.digest(),
    }
    if recipe.encoder.reading > 1:  # so that the hash of a job with the first stays as it was
        facts["encoder.reading"] = recipe.encoder.reading
    return describe_run(recipe, ["adapt"], facts)


def estimate_seconds(
    raw: Paths,
    *,
    recipe: StrPath | Recipe = DEFAULT_RECIPE,
    encoder: StrPath | None = None,
    settings: Mapping[str, object] | None = None,
) -> float:
    """Return how long `adapt` would train on this machine.

    It checks the input, and writes nothing.
    """
    chosen, text = load_recipe(recipe, settings, encoder), read_raw(raw)
    return _estimate(add_vocabulary(text, chosen, 0), text, chosen)


def _estimate(
    spec: EncoderSpec, text: RawText, recipe: Recipe, tokenizer: SubwordTokenizer | None = None
) -> float:
    stages = plan_stages(recipe)
    if not stages:
        return 0.0
    per_step = MaskedLMStage(spec, list(stages)[-1], text, recipe, 0, tokenizer).seconds_per_step()
    return sum(min(budget.steps * per_step, budget.seconds) for budget in stages.values())
