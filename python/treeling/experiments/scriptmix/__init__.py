"""This package reproduces Tables 3 to 6 of the ScriptMix paper, whole or in part."""

from treeling.experiments.scriptmix.runs import reproduce
from treeling.experiments.scriptmix.tables import Result, format_tables

__all__ = ["Result", "format_tables", "reproduce"]
