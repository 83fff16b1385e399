"""Which of the training data says how text is to be cut."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from treeling.corpus import Segmenter, Sentence
from treeling.files import StrPath
from treeling.rawtext import ARTIFICIAL
from treeling.training.data import Data

_UD_NAME = re.compile(r"([a-z]{2,3})_\w+-ud-")
SAMPLE_SENTENCES = 50


def learn_segmenter(data: Data) -> Segmenter:
    """From the first treebank and those like it. Others may be other languages, there to help."""
    treebanks = [
        (path, own)
        for path, sentences in zip(data.paths, data.train, strict=True)
        if (own := [sentence for sentence in sentences if ARTIFICIAL not in sentence.comments])
    ]
    alike = (own for path, own in treebanks if _may_be_one_language(*treebanks[0], path, own))
    return Segmenter.learn([sentence for own in alike for sentence in own])


def _may_be_one_language(
    first_path: StrPath, first: Sequence[Sentence], path: StrPath, sentences: Sequence[Sentence]
) -> bool:
    codes = {match[1] for each in (first_path, path) if (match := _UD_NAME.match(Path(each).name))}
    known, letters = _scripts(first), _scripts(sentences)
    return len(codes) < 2 and 2 * sum(letters[c] for c in known) >= letters.total()


def _scripts(sentences: Sequence[Sentence]) -> Counter[str]:
    """Of their letters. The first word of a letter's name is its script."""
    text = "".join(form for sentence in sentences[:SAMPLE_SENTENCES] for form in sentence.forms)
    return Counter(unicodedata.name(c, "").partition(" ")[0] for c in text if c.isalpha())
