"""This package reproduces Tables 2 and 3 of the paper on UDify's augmentation."""

from treeling.experiments.udify.runs import reproduce
from treeling.experiments.udify.tables import Result, format_tables

__all__ = ["Result", "format_tables", "reproduce"]
