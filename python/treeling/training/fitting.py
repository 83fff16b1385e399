"""This module runs every round of training, and keeps the script that does best on dev."""

from typing import Any, NamedTuple

from treeling._util.progress import log
from treeling.model.folder import Model, Provenance
from treeling.model.privacy.network import Inheritance
from treeling.recipes import Recipe
from treeling.recipes.settings import SCRIPTS
from treeling.training.data import TrainingData
from treeling.training.run import Run
from treeling.training.self_training import self_train
from treeling.training.trainer import Trainer
from treeling.training.vector_cache import EncoderCache


class FittedModel(NamedTuple):
    """A fitted model has its final weights, but is not yet calibrated or fit to publish."""

    model: Model
    history: list[dict[str, Any]]  # the scores taken during training
    inheritance: Inheritance  # from the starting model


def fit_model(
    data: TrainingData,
    recipe: Recipe,
    provenance: Provenance,
    cache: EncoderCache,
    run: Run = Run(),  # noqa: B008
) -> FittedModel:
    """Train a new model on the annotated sentences, and then on its own labels of the raw ones."""
    best = None
    scripts = _scripts_to_try(recipe, data)
    for script in scripts:
        trainer = Trainer(data, recipe.with_encoder(script=script), provenance, cache, run)
        steps = trainer.fit()
        # A student's raw text has its teacher's labels already.
        if data.raw and recipe.raw.labelled_words and not data.teacher:
            self_train(trainer, steps)
        if best is None or trainer.dev_score > best.dev_score:
            best = trainer
    assert best is not None
    if len(scripts) > 1:
        log.info("The %s script does best on dev", best.recipe.encoder.script)
        best.evaluator.write_history()
    if best.network.spelling_reader:
        best.network.spelling_reader.absorb_count_vectors()
    return FittedModel(best.model, best.evaluator.history, best.inheritance)


def _scripts_to_try(recipe: Recipe, data: TrainingData) -> tuple[str, ...]:
    if recipe.encoder.script != "best":
        return (recipe.encoder.script,)
    if not data.dev:
        log.info("There is no --dev to choose a script on, so the encoder reads the original one")
        return ("original",)
    return SCRIPTS
