"""This module gathers what a picture of a sentence shows, whatever it is drawn with."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from treeling import corpus
from treeling.corpus import BLANK, Sentence
from treeling.corpus.confidence import of_arcs, read_confidence
from treeling.scoring import ROOT, Comparison, GoldWord
from treeling.translit import Scheme, fitting_scheme, load_scheme, romanize

__all__ = [
    "SAMPLE_SENTENCES",
    "USUAL",
    "Arc",
    "DisplayOptions",
    "Tree",
    "Word",
    "compared_trees",
    "is_right_to_left",
    "printable",
    "scheme_for",
    "tree_of",
]

SAMPLE_SENTENCES = 200
# These would command a terminal, reorder the text around them, or be illegal in XML.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufffe\uffff]")
_COMMENT_NOT_SHOWN = re.compile(r"(sent_id|text|draft|highlight \w+) *=|newpar$|newdoc$")
# Treebanks write `text_en` or `text[eng]`, and `import` writes `translation` if it has no language.
_TRANSLATION = re.compile(r"(?:translation|text[_\[](?!ipa|raw)[a-z]{2,3}(?:-[\w-]+)?\]?) *= *(.+)")


class DisplayOptions(NamedTuple):
    """These are the columns that are drawn only on request."""

    lemmas: bool = False
    features: bool = False


USUAL = DisplayOptions()


class Arc(NamedTuple):
    """An arc is a word's head and relation."""

    head: int | None  # 0 is ROOT
    relation: str


class Word(NamedTuple):
    """This record holds all that is drawn for one word."""

    form: str
    latin: str  # empty if there is nothing to romanise
    tag: str
    arc: Arc
    tag_confidence: float | None
    arc_confidence: float | None
    # Each is empty if the word has none, or if it was not asked for.
    gloss: str = ""
    lemma: str = ""
    features: tuple[str, ...] = ()
    lemma_confidence: float | None = None
    features_confidence: float | None = None
    # Each is None unless it differs. The arc's head is None if this sentence lacks that word.
    gold_tag: str | None = None
    gold_arc: Arc | None = None
    is_unaligned: bool = False  # the gold data has no such word


class Tree(NamedTuple):
    """This record holds all that is drawn for one sentence."""

    line: int
    name: str
    text: str
    translations: list[str]
    comments: list[str]  # the others
    words: list[Word]
    multiwords: list[tuple[str, range]]  # each token with the indexes of its words

    @property
    def is_right_to_left(self) -> bool:
        """Return whether the sentence is written from right to left."""
        return is_right_to_left("".join(word.form for word in self.words))


def printable(text: str) -> str:
    """Return the text with its control characters written as escapes."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


@lru_cache(10_000)
def is_right_to_left(text: str) -> bool:
    """Return whether most letters run from right to left. The first may be of a foreign name."""
    classes = [unicodedata.bidirectional(character) for character in text]
    return classes.count("R") + classes.count("AL") > classes.count("L")


def scheme_for(sentences: Sequence[Sentence]) -> Scheme:
    """Return the shipped scheme that fits the first sentences, or else the general one."""
    return (
        fitting_scheme(form for each in sentences[:SAMPLE_SENTENCES] for form in each.forms)
        or load_scheme()
    )


def tree_of(sentence: Sentence, scheme: Scheme | None, shown: DisplayOptions = USUAL) -> Tree:
    """Return what is drawn for a sentence. Without a `scheme`, nothing is romanised."""
    forms, confidence = sentence.forms, read_confidence(sentence)
    unknown = [None] * len(forms)
    romanised = romanize(forms, scheme) if scheme else [""] * len(forms)
    columns = zip(
        map(printable, forms),
        (
            printable(new) if _is_foreign(old) else ""
            for old, new in zip(forms, romanised, strict=True)
        ),
        map(printable, sentence.upos),
        map(Arc, sentence.heads, map(printable, sentence.deprels)),
        confidence.get("upos", unknown),
        of_arcs(confidence) or unknown,
        map(_gloss, sentence.misc),
        (printable(lemma) if shown.lemmas and lemma != BLANK else "" for lemma in sentence.lemmas),
        (
            tuple(printable(feats).split("|")) if shown.features and feats != BLANK else ()
            for feats in sentence.feats
        ),
        confidence.get("lemmas", unknown),
        confidence.get("feats", unknown),
        strict=True,
    )
    tokens = sentence.tokens
    ends = accumulate(n_words for _, n_words, _ in tokens)
    lines = (printable(line.lstrip("#").strip()) for line in sentence.comments.split("\n")[:-1])
    comments = [line for line in lines if not _COMMENT_NOT_SHOWN.match(line)]
    return Tree(
        line=sentence.line,
        name=printable(sentence.sent_id or ""),
        text=printable(corpus.text_of(sentence) or " ".join(forms)),
        translations=[match[1] for match in map(_TRANSLATION.match, comments) if match],
        comments=[comment for comment in comments if not _TRANSLATION.match(comment)],
        words=[Word(*cells) for cells in columns],
        multiwords=[
            (printable(form), range(end - n_words, end))
            for (form, n_words, _), end in zip(tokens, ends, strict=True)
            if n_words > 1
        ],
    )


def compared_trees(
    comparison: Comparison, scheme: Scheme | None, shown: DisplayOptions
) -> Iterator[Tree]:
    """Yield the system's trees, each word with the gold annotation where that differs."""
    gold_words, _ = comparison.aligned_words()
    by_system = {word.system_index: word for word in gold_words if word.system_index is not None}
    start = 0
    for sentence in comparison.system:
        tree, own = tree_of(sentence, scheme, shown), range(start, start + len(sentence))
        words = zip(tree.words, map(by_system.get, own), strict=True)
        yield tree._replace(words=[_corrected(*pair, gold_words, own) for pair in words])
        start = own.stop


def _gloss(misc: str) -> str:
    """Return a word's gloss, or else the glosses of its morphemes."""
    items = dict(item.partition("=")[::2] for item in misc.split("|"))
    return printable(items.get("Gloss") or items.get("MGloss", "")).replace(r"\p", "|")


def _corrected(
    word: Word, gold: GoldWord | None, gold_words: Sequence[GoldWord], own: range
) -> Word:
    if gold is None:
        return word._replace(is_unaligned=True)
    if gold.is_tag_correct is False:
        word = word._replace(gold_tag=printable(gold.tag))
    if gold.is_head_correct is False or gold.is_relation_correct is False:
        if gold.head is None:
            head = word.arc.head
        elif gold.head == ROOT:
            head = 0
        else:
            index = gold_words[gold.head].system_index
            head = index - own.start + 1 if index is not None and index in own else None
        word = word._replace(gold_arc=Arc(head, printable(gold.relation)))
    return word


@lru_cache(10_000)
def _is_foreign(form: str) -> bool:
    names = (unicodedata.name(letter, "") for letter in form if letter.isalpha())
    return any("LATIN" not in name and "MODIFIER" not in name for name in names)
