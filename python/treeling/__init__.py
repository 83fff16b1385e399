"""Treeling tags and parses languages that pretrained models have never seen."""

from importlib import import_module
from typing import TYPE_CHECKING

from treeling.errors import InputError, ModelError, TreelingError

__all__ = [
    "InputError",
    "ModelError",
    "Parser",
    "TreelingError",
    "__version__",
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
    "import_files",
    "load",
    "merge",
    "scoring",
    "select",
    "select_types",
    "serve",
    "server",
    "threads",
    "train",
    "translit",
    "using_device",
    "view",
]

if TYPE_CHECKING:
    from treeling import (
        adapt,
        augment,
        bigram,
        corpus,
        decode,
        scoring,
        server,
        threads,
        translit,
        view,
    )
    from treeling._util.devices import using_device
    from treeling.jobs.analyze import analyze
    from treeling.jobs.audit import audit
    from treeling.jobs.crossval import crossval
    from treeling.jobs.distill import distill
    from treeling.jobs.importing import import_files
    from treeling.jobs.merge import merge
    from treeling.jobs.select import select
    from treeling.jobs.train import train
    from treeling.jobs.word_types import select_types
    from treeling.parser import Parser, load
    from treeling.scoring import evaluate
    from treeling.scoring.breakdown import break_down
    from treeling.server import serve

    __version__: str
else:
    _MODULES = {
        "Parser": "parser",
        "analyze": "jobs.analyze",
        "audit": "jobs.audit",
        "break_down": "scoring.breakdown",
        "crossval": "jobs.crossval",
        "distill": "jobs.distill",
        "evaluate": "scoring",
        "import_files": "jobs.importing",
        "load": "parser",
        "merge": "jobs.merge",
        "select": "jobs.select",
        "select_types": "jobs.word_types",
        "serve": "server",
        "train": "jobs.train",
        "using_device": "_util.devices",
    }

    def __getattr__(name: str) -> object:
        """Import on first use, so that only those who train or parse wait for torch."""
        if name == "__version__":
            return import_module("importlib.metadata").version("treeling")
        if name in _MODULES:
            return getattr(import_module(f"treeling.{_MODULES[name]}"), name)
        if name in __all__:
            return import_module(f"treeling.{name}")
        raise AttributeError(f"module 'treeling' has no attribute {name!r}")

    def __dir__() -> list[str]:
        """List the public names, including those that are not imported yet."""
        return sorted(__all__)
