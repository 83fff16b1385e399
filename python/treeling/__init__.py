"""Tagging and dependency parsing for languages that pretrained models have never seen."""

from importlib import import_module
from typing import TYPE_CHECKING

from treeling.errors import InputError, ModelError, TreelingError

__all__ = [
    "InputError",
    "ModelError",
    "Parser",
    "TreelingError",
    "adapt",
    "analyze",
    "audit",
    "augment",
    "bigram",
    "break_down",
    "corpus",
    "crossval",
    "decode",
    "distill",
    "evaluate",
    "load",
    "scoring",
    "select",
    "serve",
    "threads",
    "train",
    "translit",
    "using_device",
    "view",
]

if TYPE_CHECKING:
    from treeling import adapt, augment, bigram, corpus, decode, scoring, threads, translit, view
    from treeling.analysis import analyze
    from treeling.breakdown import break_down
    from treeling.devices import using_device
    from treeling.experiments.audit import audit
    from treeling.experiments.crossval import crossval
    from treeling.parser import Parser, load
    from treeling.pipeline import train
    from treeling.scoring import evaluate
    from treeling.selection import select
    from treeling.server import serve
    from treeling.student import distill
else:
    _HOMES = {
        "Parser": "parser",
        "analyze": "analysis",
        "audit": "experiments.audit",
        "break_down": "breakdown",
        "crossval": "experiments.crossval",
        "distill": "student",
        "evaluate": "scoring",
        "load": "parser",
        "select": "selection",
        "serve": "server",
        "train": "pipeline",
        "using_device": "devices",
    }

    def __getattr__(name: str) -> object:
        """Import on first use, so that only those who train or parse wait for torch."""
        if name in _HOMES:
            return getattr(import_module(f"treeling.{_HOMES[name]}"), name)
        if name in __all__:
            return import_module(f"treeling.{name}")
        raise AttributeError(f"module 'treeling' has no attribute {name!r}")
