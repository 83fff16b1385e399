"""This module trains and scores the paper's models, and goes on where it was stopped."""

from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

from treeling import scoring
from treeling._util.files import StrPath
from treeling._util.hashes import digest
from treeling._util.progress import log
from treeling.adapt.adaptation import adapt, describe_adaptation
from treeling.adapt.raw import read_raw
from treeling.corpus import Sentence
from treeling.experiments.choices import choose, find_raw
from treeling.experiments.records import run_once
from treeling.experiments.scriptmix import paper
from treeling.experiments.scriptmix.tables import Result
from treeling.experiments.splits import Split, find_treebank, make_splits
from treeling.model.encoder.spec import ADAPTED_ENCODER
from treeling.model.folder import MODEL
from treeling.parser import Parser
from treeling.recipes import Recipe, load_recipe
from treeling.training.checkpoint import lock_run, resumed_recipe
from treeling.training.data import TrainingData
from treeling.training.fitting import fit_model
from treeling.training.run import Run
from treeling.training.vector_cache import EncoderCache

SHOTS = ("16", "32", "full")
# The paper trains a model for each of the two tasks.
SETTINGS_BY_METRIC: dict[str, dict[str, object]] = {
    "UPOS": {"heads.columns": ["upos"], "encoder.pooling": "first"},
    "LAS": {"heads.columns": ["heads", "deprels"], "encoder.pooling": "mean"},
}


def reproduce(
    treebanks: StrPath,
    raw: StrPath,
    output: StrPath,
    *,
    languages: Sequence[str] = (),
    recipes: Sequence[str] = (),
    shots: Sequence[str] = (),
    metrics: Sequence[str] = (),
    runs: int | None = None,
    encoder: StrPath | None = None,
    settings: Mapping[str, object] | None = None,
) -> list[Result]:
    """Return the chosen results, after running those that the folder `output` lacks.

    An empty choice means the paper's. `raw` holds LANGUAGE.txt, or a folder LANGUAGE, for each
    language.
    """
    languages = choose("language", languages, paper.TREEBANKS)
    shots, metrics = choose("shots", shots, SHOTS), choose("metric", metrics, SETTINGS_BY_METRIC)
    chosen = {name: load_recipe(name, settings, encoder) for name in recipes or paper.RECIPES}
    splits = {
        code: make_splits(find_treebank(Path(treebanks), paper.TREEBANKS[code]))
        for code in languages
    }
    # Every language's text is checked before any training.
    plans = {
        code: _plan_encoders(chosen, find_raw(Path(raw), code), splits[code]) for code in languages
    }
    results = []
    for language in languages:
        folder = Path(output, language)
        for name, recipe in (chosen | _adapt_all(plans[language], chosen, folder)).items():
            for size, metric, (seed, split) in product(
                shots, metrics, enumerate(splits[language][:runs])
            ):
                if not recipes and size == "full" and name not in paper.FULL_DATA_RECIPES:
                    continue
                log.info("%s: %s, %s, %s sentences, run %d", language, name, metric, size, seed + 1)
                data = split if size == "full" else split.few(int(size), seed)
                task_recipe = load_recipe(recipe, SETTINGS_BY_METRIC[metric])
                stem = folder / f"{Path(name).stem}-{metric}-{size}-{seed}"
                score, parameters = _run(data, task_recipe, metric, seed, stem)
                results.append(Result(name, language, size, metric, score, parameters))
    return results


class _EncoderPlan(NamedTuple):
    """An encoder plan describes an adapted encoder that some recipes share."""

    raw: Path
    scored: list[Sentence]
    recipes: list[str]


def _plan_encoders(
    recipes: dict[str, Recipe], raw: Path, splits: list[Split]
) -> dict[str, _EncoderPlan]:
    """Return the plans by a digest of all that decides an encoder, apart from its modules."""
    scored = list({id(s): s for split in splits for s in (*split.dev, *split.test)}.values())
    text = read_raw(raw, scored)
    plans: dict[str, _EncoderPlan] = {}
    for name, recipe in recipes.items():
        if recipe.modules.required:
            job = describe_adaptation(text, recipe, 0) | {"adapt.modules": None}
            key = digest(sorted(job.items()))[:12]
            plans.setdefault(key, _EncoderPlan(raw, scored, [])).recipes.append(name)
    return plans


def _adapt_all(
    plans: dict[str, _EncoderPlan], recipes: dict[str, Recipe], folder: Path
) -> dict[str, Recipe]:
    """Return the recipes with their adapted encoders, and reuse any that has the modules."""
    adapted: dict[str, Recipe] = {}
    for key, (raw, scored, names) in plans.items():
        modules = sorted({module for name in names for module in recipes[name].modules.required})
        usable = [
            place
            for place in sorted(folder.glob(f"encoder-{key}-*"))
            if ADAPTED_ENCODER.is_at(place) and set(modules) <= set(place.name.split("-"))
        ]
        place = usable[0] if usable else folder / f"encoder-{key}-{'-'.join(modules)}"
        if not usable:
            recipe = load_recipe(recipes[names[0]], {"adapt.modules": modules})
            adapt(raw, place, recipe=recipe, exclude=scored, resume=True)
        adapted |= {name: load_recipe(recipes[name], encoder=place) for name in names}
    return adapted


def _run(split: Split, recipe: Recipe, metric: str, seed: int, stem: Path) -> tuple[float, int]:
    """Return the test score and the count of parameters. Only they are kept, not the model."""
    data = TrainingData([split.train], split.dev)
    provenance = data.provenance(recipe, seed)
    place = stem.with_name(f"{stem.name}-{digest([provenance, *split.test])[:12]}")

    def train_and_score() -> tuple[float, int]:
        with lock_run(place, MODEL, resume=True, force=False) as checkpoints:
            run = Run(None, checkpoints)
            model = fit_model(
                data, resumed_recipe(recipe, place), provenance, EncoderCache(), run
            ).model
            scores = scoring.evaluate(split.test, Parser(model).annotate(split.test), partial=True)
        assert model.network.encoder, "every row of the tables has one"
        return scores[metric], model.network.encoder.count_parameters()

    score, parameters = run_once(place, train_and_score)
    return score, parameters
