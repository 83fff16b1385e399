"""This module shows an annotator the sentences before and after each one, as comments."""

import re
from collections.abc import Callable, Iterable, Iterator

from treeling import corpus
from treeling.corpus import Sentence
from treeling.errors import InputError

MAX_LETTERS = 500  # of a neighbour, on the side nearest to the sentence
_SHOWN = re.compile(r"^#[ \t]*(previous|next)_text[ \t]*=.*\n", re.MULTILINE)
_NEW_DOCUMENT = re.compile(r"^#[ \t]*newdoc\b", re.MULTILINE)


def with_neighbours(
    items: Iterable[Sentence | InputError], is_hidden: Callable[[Sentence], bool]
) -> Iterator[Sentence | InputError]:
    """Yield a file's sentences, each with the text of its neighbours in the same document."""
    waiting, own_text, previous = None, "", ""
    for item in items:
        if isinstance(item, InputError):
            yield item
            continue
        text = "" if is_hidden(item) else _text(item)
        continues = not _NEW_DOCUMENT.search(item.comments)
        if waiting is not None:
            yield _showing(waiting, previous, text if continues else "")
        waiting, own_text, previous = item, text, own_text if continues else ""
    if waiting is not None:
        yield _showing(waiting, previous, "")


def _text(sentence: Sentence) -> str:
    return corpus.text_of(sentence) or " ".join(form for form, _, _ in sentence.tokens)


def _showing(sentence: Sentence, previous: str, following: str) -> Sentence:
    comments = _SHOWN.sub("", sentence.comments)
    for side, text in (("previous", previous[-MAX_LETTERS:]), ("next", following[:MAX_LETTERS])):
        if text:
            comments += f"# {side}_text = {' '.join(text.split())}\n"
    return sentence.annotated(comments=comments)
