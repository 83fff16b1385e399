"""Bringing the manifests of earlier formats up to date. Weights are never migrated.

A step takes a manifest of one format as JSON, without its checksums, and changes it in place into
one of the next.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

Document: TypeAlias = dict[str, Any]
Migration: TypeAlias = Callable[[Document], None]


def _model_1_to_2(document: Document) -> None:
    # Format 1 kept every word of raw text, and every word of a model that training started from.
    has_own_start = document["recipe"]["training"].get("start", "") not in ("", "starter")
    has_read_raw = bool(document.get("record", {}).get("raw_words"))
    document["may_hold_rare_words"] = has_read_raw or has_own_start


MODEL_MIGRATIONS: tuple[Migration, ...] = (_model_1_to_2,)
