"""This package learns a dependency bigram model by Inside-Outside, with or without trees.

Heads are as in CoNLL-U: one for each word, words counted from 1, and ROOT as 0.
"""

from treeling.bigram.examples import Example
from treeling.bigram.learning import Fit, fit
from treeling.bigram.table import Table
from treeling.bigram.treebanks import fit_files, parse_file, with_heads

__all__ = ["Example", "Fit", "Table", "fit", "fit_files", "parse_file", "with_heads"]
