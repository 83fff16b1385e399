"""This package adapts an encoder to raw text, with ScriptMix's vocabulary and language modules."""

from treeling.adapt.adaptation import adapt, estimate_seconds

__all__ = ["adapt", "estimate_seconds"]
