"""This module lets parsed sentences draw themselves in Jupyter."""

from collections.abc import Sequence
from typing import NamedTuple

from conllu import SentenceList, TokenList

from treeling import corpus
from treeling.corpus import Sentence, SentenceLike
from treeling.view.page import draw_figure
from treeling.view.trees import USUAL, DisplayOptions, scheme_for, tree_of

__all__ = ["MAX_DRAWN", "ParsedSentence", "ParsedText", "draw_first", "show"]

MAX_DRAWN = 20


def draw_first(
    sentences: Sequence[SentenceLike], most: int = MAX_DRAWN, shown: DisplayOptions = USUAL
) -> str:
    """Return HTML for the first sentences, with a count of the rest."""
    drawn = [corpus.as_sentence(sentence) for sentence in sentences[:most]]
    rest = len(sentences) - most
    scheme = scheme_for(drawn)
    figures = (draw_figure(tree_of(sentence, scheme, shown)) for sentence in drawn)
    return "".join(figures) + (f"<p>… and {rest:,} more.</p>" if rest > 0 else "")


class Figures(NamedTuple):
    """These are trees as HTML, which a notebook shows."""

    html: str

    def _repr_html_(self) -> str:
        return self.html


def show(
    sentences: Sentence | TokenList | Sequence[SentenceLike],
    *,
    lemmas: bool = False,
    features: bool = False,
) -> Figures:
    """Return one sentence or the first of several as pictures for a notebook."""
    several = [sentences] if isinstance(sentences, Sentence | TokenList) else sentences
    return Figures(draw_first(several, shown=DisplayOptions(lemmas, features)))


class ParsedSentence(TokenList):
    """This is a `conllu.TokenList` that a notebook shows as a tree."""

    @classmethod
    def of(cls, sentence: Sentence) -> "ParsedSentence":
        """Convert a `corpus.Sentence`."""
        tokens = corpus.to_tokenlist(sentence)
        return cls(tokens, tokens.metadata, tokens.default_fields)

    def _repr_html_(self) -> str:
        return draw_first([self])


class ParsedText(SentenceList):
    """This is a `conllu.SentenceList` that a notebook shows as trees."""

    def _repr_html_(self) -> str:
        return draw_first(self)
