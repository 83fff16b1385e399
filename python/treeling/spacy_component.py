"""This module is the spaCy pipeline component `treeling`, which spaCy finds by an entry point."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, islice

from spacy.language import Language
from spacy.tokens import Doc, Token

import treeling
from treeling import corpus
from treeling._util.batching import chunked
from treeling.corpus import BLANK, Sentence

__all__ = ["ASSIGNS", "CHUNK_TOKENS", "Component", "make_component"]

CHUNK_TOKENS = 20_000
ASSIGNS = ("pos", "tag", "morph", "lemma", "head", "dep", "is_sent_start")


class Component:
    """The component tags and parses spaCy's documents.

    It keeps spaCy's tokens, and its sentences if an earlier component found any.
    """

    def __init__(self, model: str | None, lexicon: str | list[str] | None = None) -> None:
        self.parser = treeling.load(model, lexicon=lexicon)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 0) -> Iterator[Doc]:
        """Annotate a stream of documents, in batches of tokens, whatever spaCy's `batch_size`."""
        for chunk in chunked(docs, CHUNK_TOKENS, lambda doc: len(doc) + 1):
            spans = [list(self._sentences(doc)) for doc in chunk]
            cut = [[self._words(tokens) for tokens in own] for own in spans]
            parsed = self.parser.annotate(
                corpus.from_words([word for token in words for word in token], 1)
                for own in cut
                for words in own
            )
            for doc, own, words in zip(chunk, spans, cut, strict=True):
                for parts in zip(own, words, islice(parsed, len(own)), strict=True):
                    _copy_annotation(*parts)
                _attach_spaces(doc, own)
                yield doc

    def _sentences(self, doc: Doc) -> Iterator[list[Token]]:
        starts = {token.i for token in doc if token.is_sent_start}
        if not doc.has_annotation("SENT_START"):
            found = corpus.from_text(doc.text, quiet=True, segmenter=self.parser.segmenter)
            texts = ("".join(form for form, _, _ in sentence.tokens) for sentence in found)
            ends = set(accumulate(map(corpus.visible_length, texts)))
            done = accumulate(corpus.visible_length(token.text) for token in doc)
            starts = {at for at, length in enumerate(done, 1) if length in ends}
        sentence: list[Token] = []
        for token in doc:
            if sentence and token.i in starts:
                yield sentence
                sentence = []
            if not token.is_space:
                sentence.append(token)
        if sentence:
            yield sentence

    def _words(self, tokens: Sequence[Token]) -> list[list[str]]:
        forms = [" ".join(token.text.split()) for token in tokens]
        segmenter = self.parser.segmenter
        return segmenter.words(forms) if segmenter else [[form] for form in forms]


@Language.factory(
    "treeling",
    default_config={"model": None, "lexicon": None},
    assigns=[f"token.{name}" for name in ASSIGNS],
)
def make_component(
    nlp: Language, name: str, model: str | None, lexicon: str | list[str] | None
) -> Component:
    """Return the component for a model, or for the starter model if that is None."""
    return Component(model, lexicon)


def _copy_annotation(tokens: Sequence[Token], words: list[list[str]], parsed: Sentence) -> None:
    """Copy a parse to spaCy's tokens.

    A multiword token is annotated like its word that is nearest to the root.
    """
    token_of_word = [token for token, own in zip(tokens, words, strict=True) for _ in own]
    heads, relations = parsed.heads, parsed.deprels
    columns = {"pos_": parsed.upos, "tag_": parsed.xpos, "lemma_": parsed.lemmas}
    feats = parsed.feats
    dependents = corpus.dependents(heads)
    done = set()
    order = [*dependents.get(0, ()), *dependents.get(None, ())]
    for at in order:  # it grows, breadth first
        order += dependents.get(at + 1, ())
        if (token := token_of_word[at]).i in done:
            continue
        done.add(token.i)
        for name, cells in columns.items():
            if cells[at] != BLANK:
                setattr(token, name, cells[at])
        if feats[at] != BLANK:
            token.set_morph(feats[at])
        if (head := heads[at]) is not None:
            token.head = token_of_word[head - 1] if head else token
            token.dep_ = relations[at] if head else "ROOT"


def _attach_spaces(doc: Doc, sentences: Sequence[Sequence[Token]]) -> None:
    """Attach white space to the word before, as spaCy's parser does, so that it is no sentence."""
    if sentences and sentences[0][0].dep_:
        word = sentences[0][0]
        for token in doc:
            if token.is_space:
                token.head, token.dep_, token.pos_ = word, "dep", "SPACE"
            else:
                word = token
