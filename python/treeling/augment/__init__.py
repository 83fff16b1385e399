"""This package makes an artificial treebank from raw text.

It parses the text, learns a bigram model, decodes with it, and samples the trees.
"""

from treeling.augment.augmentation import DEFAULT_METHOD, Summary, augment
from treeling.augment.languages import languages_in
from treeling.augment.methods import Anchor

__all__ = ["DEFAULT_METHOD", "Anchor", "Summary", "augment", "languages_in"]
