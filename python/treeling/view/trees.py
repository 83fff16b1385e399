"""What a picture of a sentence shows, whatever it is drawn with."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from treeling import corpus
from treeling.corpus import Sentence
from treeling.corpus.confidence import of_arcs, read_confidence
from treeling.scoring import Comparison, GoldWord
from treeling.translit import Scheme, fitting_scheme, load_scheme, romanize

SAMPLE_SENTENCES = 200
# These would command a terminal, reorder the text around them, or be illegal in XML.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufffe\uffff]")


class Arc(NamedTuple):
    head: int | None  # 0 is ROOT
    relation: str


class Word(NamedTuple):
    form: str
    latin: str  # empty if there is nothing to romanise
    tag: str
    arc: Arc
    tag_confidence: float | None
    arc_confidence: float | None
    # Each is None unless it differs. The arc's head is None if this sentence lacks that word.
    gold_tag: str | None = None
    gold_arc: Arc | None = None
    is_miscut: bool = False  # the gold data has no such word


class Tree(NamedTuple):
    line: int
    name: str
    text: str
    comments: list[str]  # the others
    words: list[Word]
    multiwords: list[tuple[str, range]]  # each token with the indexes of its words

    @property
    def is_right_to_left(self) -> bool:
        return is_right_to_left("".join(word.form for word in self.words))


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


@lru_cache(10_000)
def is_right_to_left(text: str) -> bool:
    """By most of its letters, since a sentence may begin with a foreign name."""
    classes = [*map(unicodedata.bidirectional, text)]
    return classes.count("R") + classes.count("AL") > classes.count("L")


def scheme_for(sentences: Sequence[Sentence]) -> Scheme:
    """The shipped scheme that fits the first of them, or else the general one."""
    return (
        fitting_scheme(form for each in sentences[:SAMPLE_SENTENCES] for form in each.forms)
        or load_scheme()
    )


def tree_of(sentence: Sentence, scheme: Scheme | None) -> Tree:
    """Without a `scheme`, nothing is romanised."""
    forms, confidence = sentence.forms, read_confidence(sentence)
    unknown = [None] * len(forms)
    romanised = romanize(forms, scheme) if scheme else [""] * len(forms)
    columns = zip(
        map(printable, forms),
        (printable(new) * _is_foreign(old) for old, new in zip(forms, romanised, strict=True)),
        map(printable, sentence.upos),
        map(Arc, sentence.heads, map(printable, sentence.deprels)),
        confidence.get("upos", unknown),
        of_arcs(confidence) or unknown,
        strict=True,
    )
    tokens = sentence.tokens
    ends = accumulate(n_words for _, n_words, _ in tokens)
    comments = (line.lstrip("#").strip() for line in sentence.comments.split("\n")[:-1])
    return Tree(
        line=sentence.line,
        name=printable(sentence.sent_id or ""),
        text=printable(corpus.text_of(sentence) or " ".join(forms)),
        comments=[
            printable(c)
            for c in comments
            if not re.match(r"(sent_id|text|draft|highlight \w+) *=|newpar$", c)
        ],
        words=[Word(*cells) for cells in columns],
        multiwords=[
            (printable(form), range(end - n_words, end))
            for (form, n_words, _), end in zip(tokens, ends, strict=True)
            if n_words > 1
        ],
    )


def compared_trees(comparison: Comparison, scheme: Scheme | None) -> Iterator[Tree]:
    """The system's trees, each word with what the gold data says otherwise."""
    gold_words = comparison.aligned_words()[0]
    by_system = {
        partner.system_index: partner for partner in gold_words if partner.system_index is not None
    }
    start = 0
    for sentence in comparison.system:
        tree, own = tree_of(sentence, scheme), range(start, start + len(sentence))
        words = zip(tree.words, map(by_system.get, own), strict=True)
        yield tree._replace(words=[_corrected(*pair, gold_words, own) for pair in words])
        start = own.stop


def _corrected(
    word: Word, gold: GoldWord | None, gold_words: Sequence[GoldWord], own: range
) -> Word:
    if gold is None:
        return word._replace(is_miscut=True)
    if gold.is_tag_correct is False:
        word = word._replace(gold_tag=printable(gold.tag))
    if gold.is_head_correct is False or gold.is_relation_correct is False:
        head = word.arc.head
        if gold.head is not None:
            found = gold_words[gold.head].system_index if gold.head >= 0 else None
            head = found - own.start + 1 if found is not None and found in own else None
        word = word._replace(gold_arc=Arc(0 if gold.head == -1 else head, printable(gold.relation)))
    return word


@lru_cache(10_000)
def _is_foreign(form: str) -> bool:
    names = (unicodedata.name(letter, "") for letter in form if letter.isalpha())
    return any("LATIN" not in name and "MODIFIER" not in name for name in names)
