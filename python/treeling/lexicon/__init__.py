"""This package reads dictionaries, and looks word forms up in them."""

from treeling.lexicon.entries import Entry, Sense
from treeling.lexicon.lookup import Lexicon

__all__ = ["Entry", "Lexicon", "Sense"]
