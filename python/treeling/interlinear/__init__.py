"""This package reads the texts of FLEx, ELAN and Toolbox, and tables of glossed examples."""

from treeling.interlinear.reading import Reader, read_input, reader_for
from treeling.interlinear.roles import Choices, check_choices
from treeling.interlinear.sentences import with_unique_ids

__all__ = ["Choices", "Reader", "check_choices", "read_input", "reader_for", "with_unique_ids"]
