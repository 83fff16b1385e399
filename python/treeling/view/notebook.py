"""Parsed sentences that draw themselves in Jupyter."""

from collections.abc import Sequence

from conllu import SentenceList, TokenList

from treeling import corpus
from treeling.corpus import Sentence, SentenceLike
from treeling.view.page import draw_figure
from treeling.view.trees import scheme_for, tree_of

MOST_DRAWN = 20


def draw_first(sentences: Sequence[SentenceLike], most: int = MOST_DRAWN) -> str:
    """HTML for the first sentences, with a count of the rest."""
    drawn, rest = [*map(corpus.as_sentence, sentences[:most])], len(sentences) - most
    scheme = scheme_for(drawn)
    figures = (draw_figure(tree_of(sentence, scheme)) for sentence in drawn)
    return "".join(figures) + (f"<p>… and {rest:,} more.</p>" if rest > 0 else "")


class ParsedSentence(TokenList):
    @classmethod
    def of(cls, sentence: Sentence) -> "ParsedSentence":
        tokens = corpus.to_tokenlist(sentence)
        return cls(tokens, tokens.metadata, tokens.default_fields)

    def _repr_html_(self) -> str:
        return draw_first([self])


class ParsedText(SentenceList):
    def _repr_html_(self) -> str:
        return draw_first(self)
