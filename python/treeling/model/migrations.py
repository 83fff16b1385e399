"""Bringing the manifests of earlier formats up to date. Weights are never migrated.

A step takes a manifest of one format as JSON, without its checksums, and changes it in place into
one of the next.
"""

import json
from collections.abc import Callable
from importlib import resources
from typing import Any, TypeAlias

from treeling.model.summary import SentenceSet, TrainingSummary

Document: TypeAlias = dict[str, Any]
Migration: TypeAlias = Callable[[Document], None]


def _model_1_to_2(document: Document) -> None:
    # Format 1 kept every word of raw text, and every word of a model that training started from.
    has_own_start = document["recipe"]["training"].get("start", "") not in ("", "starter")
    has_read_raw = bool(document.get("record", {}).get("raw_words"))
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
