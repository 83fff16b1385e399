"""This module defines what the checks of an audit say about a cell."""

from dataclasses import dataclass, field
from typing import NamedTuple

from treeling.recipes.settings import Column

__all__ = ["NO_GUESS", "Evidence", "Place", "Rival"]

NO_GUESS = ""


class Place(NamedTuple):
    """A place is a cell of a treebank. In FEATS it is one feature of the cell."""

    sentence: int
    word: int
    column: Column
    feature: str = ""


class Rival(NamedTuple):
    """A rival is another value for a cell, with the reason for it."""

    value: str
    reason: str


@dataclass
class Evidence:
    """The evidence about a place is its named features, and the rivals that some of them have."""

    features: dict[str, float] = field(default_factory=dict)
    rivals: dict[str, Rival] = field(default_factory=dict)

    def add(self, name: str, value: float, rival: Rival | None = None) -> None:
        """Add a feature, with the rival that it speaks for."""
        self.features[name] = value
        if rival:
            self.rivals[name] = rival
