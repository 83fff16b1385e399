"""Small treebanks that teach a segmenter one convention."""

import re

from treeling import corpus
from treeling.corpus import Segmenter


def annotated(marked):
    """`|` parts tokens with no space, `_` is a space inside one, and `token=a+b` has two words."""
    rows, number = [], 1
    for token, gap in re.findall(r"([^ |]+)(\|?)", marked):
        form, _, split = token.replace("_", " ").partition("=")
        words, misc = split.split("+") if split else [], "SpaceAfter=No" if gap else "_"
        rows.append((f"{number}-{number + len(words) - 1}" if words else number, form, misc))
        rows += [(number + at, word, "_") for at, word in enumerate(words)]
        number += len(words) or 1
    return corpus.Sentence(
        "\n".join(f"{id}\t{form}{TAB_BLANKS}\t{misc}" for id, form, misc in rows)
    )


TAB_BLANKS = "\t_" * 7
NAMES = ["Ana", "Boris", "Vera", "Goran", "Dana", "Emil", "Filip", "Hana"]


def learned(*patterns):
    sentences = [annotated(p.format(name, name.lower())) for name in NAMES for p in patterns]
    return Segmenter(Segmenter.learn(sentences).to_json())
