"""Migrations bring what earlier versions stored up to date. Weights are never migrated.

A step takes a manifest of one format as JSON, without its checksums, and changes it in place into
one of the next.
"""

import json
from collections.abc import Callable
from importlib import resources
from typing import Any, TypeAlias

from treeling.corpus import Segmenter
from treeling.model.labels import Vocabulary
from treeling.model.summary import SentenceSet, TrainingSummary
from treeling.recipes import Recipe, flatten
from treeling.recipes.settings import HEAD_STYLES, GlossSettings

__all__ = [
    "MODEL_MIGRATIONS",
    "Migration",
    "as_in_format_1",
    "migrate_job",
    "recipe_for_finished",
    "recipe_for_job",
    "recipe_text_to_hash",
    "segmenter_version_of_job",
    "vocabulary_text_to_hash",
]

Document: TypeAlias = dict[str, Any]
Migration: TypeAlias = Callable[[Document], None]


def migrate_job(saved_job: Document) -> Document:
    """Return the settings and facts that a checkpoint stored, under today's names."""
    job = dict(saved_job)
    if "heads.style" in job:
        job.update(flatten({"heads": HEAD_STYLES[job.pop("heads.style")]}))
    return job


def recipe_for_job(recipe: Recipe, saved_job: Document) -> Recipe:
    """Return the recipe without what was added after a checkpoint's run began."""
    recipe = recipe.with_encoder(reading=saved_job.get("encoder.reading", 1))
    return as_in_format_1(recipe) if "heads.style" in saved_job else recipe


def recipe_for_finished(recipe: Recipe, stored: Recipe) -> Recipe:
    """Return the recipe without what was added after a model with the `stored` one was saved."""
    return recipe if "glosses" in stored.model_fields_set else as_in_format_1(recipe)


def segmenter_version_of_job(saved_job: Document) -> int:
    """Return the version of the rules that cut the raw text of a checkpoint's run."""
    return int(saved_job.get("segmenter", 1))


def recipe_text_to_hash(recipe: Recipe) -> str:
    """Return a recipe as JSON, in the words of format 1 where those can say it.

    Finished models and stopped experiments are recognised by the hash of this text.
    """
    later: dict[str, Any] = {"encoder": {"reading"}}
    if recipe == as_in_format_1(recipe):
        later |= {"glosses": True, "heads": {"morphology_size", "lemmatizer"}}
    text = recipe.model_dump_json(exclude=later)
    if recipe.decoding.rules != _is_of_a_paper(recipe.model_dump()):
        text = text.replace(f'"decoding":{recipe.decoding.model_dump_json()},', "")
    text = text.replace('"labels":{"scheme":"ud"},', "")
    for style, settings in HEAD_STYLES.items():
        spelled_out = json.dumps(settings, separators=(",", ":")).strip("{}")
        text = text.replace(spelled_out, f'"style":"{style}"')
    return text


def _is_of_a_paper(recipe: Document) -> bool:
    """Format 1 does not name its recipe, but only the papers' have no BiLSTM and no spelling."""
    return not (recipe["context"]["layers"] or recipe["spelling"]["size"])


def vocabulary_text_to_hash(vocabulary: Vocabulary) -> str:
    """Return a vocabulary as JSON, in the words of format 1 where those can say it."""
    later = {"bundles", "memory", "own_root", "tags_meanings"}
    is_later = vocabulary.model_dump(include=later, exclude_defaults=True)
    return vocabulary.model_dump_json(exclude=None if is_later else later)


def as_in_format_1(recipe: Recipe) -> Recipe:
    """Return the recipe without what format 1 lacked: glosses, FEATS by feature and analogy."""
    heads = recipe.heads.model_copy(update={"morphology_size": 0, "lemmatizer": "rules"})
    return recipe.model_copy(update={"heads": heads, "glosses": GlossSettings()})


def _model_1_to_2(document: Document) -> None:
    document["recipe"]["decoding"] = {"rules": not _is_of_a_paper(document["recipe"])}
    heads = document["recipe"]["heads"]
    heads.update(HEAD_STYLES[heads.pop("style", "plain")])
    # Format 1 kept every word of raw text, and every word of a model that training started from.
    has_own_start = document["recipe"]["training"].get("start", "") not in ("", "starter")
    has_read_raw = bool(document.get("record", {}).get("raw_words"))
    if has_read_raw and not document.get("segmenter"):  # a student, whose text the rules cut
        document["segmenter"] = json.loads(Segmenter.untrained(v1=True).to_json())
    document["may_hold_rare_words"] = has_read_raw or has_own_start
    document["record"] = _record_1_to_2(document.get("record", {}))


def _record_1_to_2(old: Document) -> Document:
    """Format 1 did not tell dev from training data, so all of it counts as learned."""
    learned = SentenceSet.of_fingerprints(old.pop("fingerprints", ()))
    is_from_starter = old.pop("is_from_starter", False)
    record = TrainingSummary(**old, learned=learned)
    if is_from_starter:
        starter = json.loads((resources.files("treeling") / "starter/model.json").read_bytes())
        record = record.descending_from(TrainingSummary(**starter["record"]), "start")
    return record.model_dump(mode="json")


MODEL_MIGRATIONS: tuple[Migration, ...] = (_model_1_to_2,)
