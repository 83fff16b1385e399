"""Parsed sentences that draw themselves in Jupyter."""

from collections.abc import Sequence

from conllu import SentenceList, TokenList

from treeling import corpus
from treeling.corpus import Sentence, SentenceLike
from treeling.translit import load_scheme
from treeling.view.page import draw_figure
from treeling.view.trees import tree_of

MOST_DRAWN = 20


def draw_first(sentences: Sequence[SentenceLike], most: int = MOST_DRAWN) -> str:
    """HTML for the first sentences, with a count of the rest."""
    scheme, rest = load_scheme(), len(sentences) - most
    figures = (draw_figure(tree_of(corpus.as_sentence(each), scheme)) for each in sentences[:most])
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
