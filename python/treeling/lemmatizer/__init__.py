"""This package finds a word's lemma by analogy with the annotated words, without a network."""

from treeling.lemmatizer.candidates import Inflection
from treeling.lemmatizer.ranking import Lemmatizer

__all__ = ["Inflection", "Lemmatizer"]
