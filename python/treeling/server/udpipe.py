"""This module has the input and output formats of UDPipe's REST API."""

import re
from collections.abc import Callable, Iterator, Sequence
from html import escape

from treeling import corpus
from treeling.corpus import BLANK, Format, Sentence
from treeling.corpus.drafts import with_mark_of

__all__ = ["INPUTS", "OUTPUTS", "option_names", "with_single_spaces"]

INPUTS: dict[str, Format] = {
    "conllu": "conllu",
    "horizontal": "words",
    "vertical": "vertical",
    "generic_tokenizer": "text",
}
_NEW_PARAGRAPH = re.compile(r"^#\s*new(par|doc)\b", re.MULTILINE)
_SPACES = re.compile(r"(?:^|\|)Spaces(Before|InToken|After)=([^|]*)")
# UDPipe has no \uXXXX, but treebanks do.
_ESCAPE = re.compile(r"\\([strnp\\]|u(?![dD][89a-fA-F])[0-9a-fA-F]{4})")
_ESCAPES = {"s": " ", "t": "\t", "r": "\r", "n": "\n", "p": "|", "\\": "\\"}


def with_single_spaces(sentence: Sentence) -> Sentence:
    """Return the sentence without the MISC attributes that record its original spacing."""
    cells = [_SPACES.sub("", misc) or BLANK for _, _, misc in sentence.tokens]
    return sentence.with_token_misc(cells)


def option_names(settings: str) -> set[str]:
    """Return the names in a list of options such as `presegmented;ranges=1`."""
    return {option.partition("=")[0] for option in settings.split(";")}


def _conllu(sentences: Sequence[Sentence], options: set[str]) -> Iterator[str]:
    if "v1" in options and "v2" not in options:
        return (str(with_mark_of(sentence, sentence.as_version_1())) for sentence in sentences)
    return corpus.serialize(sentences)


def _horizontal(sentences: Sequence[Sentence], options: set[str]) -> Iterator[str]:
    def line(sentence: Sentence) -> str:
        return " ".join(form.replace(" ", "\u00a0") for form in sentence.forms)

    return _lines(sentences, line, "paragraphs" in options)


def _vertical(sentences: Sequence[Sentence], options: set[str]) -> Iterator[str]:
    return _lines(sentences, lambda s: "\n".join(s.forms) + "\n", "paragraphs" in options)


def _plain_text(sentences: Sequence[Sentence], options: set[str]) -> Iterator[str]:
    def line(sentence: Sentence) -> str:
        spaced = (form + _single_space(misc) for form, _, misc in sentence.tokens)
        return "".join(spaced).removesuffix(" ")

    if "normalized_spaces" in options:
        return _lines(sentences, line, paragraphs=True)
    return _with_original_spaces(sentences)


def _lines(
    sentences: Sequence[Sentence], write: Callable[[Sentence], str], paragraphs: bool
) -> Iterator[str]:
    """Yield each sentence and a line break. With `paragraphs`, an empty line parts paragraphs."""
    for number, sentence in enumerate(sentences):
        if paragraphs and number and _NEW_PARAGRAPH.search(sentence.comments):
            yield "\n"
        yield write(sentence) + "\n"


def _with_original_spaces(sentences: Sequence[Sentence]) -> Iterator[str]:
    gap = ""
    for number, sentence in enumerate(sentences):
        if number and _NEW_PARAGRAPH.search(sentence.comments) and "\n" not in gap:
            gap = "\n\n"
        for form, _, misc in sentence.tokens:
            spaces = {name: _ESCAPE.sub(_unescape, value) for name, value in _SPACES.findall(misc)}
            yield gap + spaces.get("Before", "") + (spaces.get("InToken") or form)
            gap = spaces.get("After", _single_space(misc))
    yield "\n" if gap == " " else gap


def _single_space(misc: str) -> str:
    return "" if "SpaceAfter=No" in misc.split("|") else " "


def _unescape(match: re.Match[str]) -> str:
    return _ESCAPES.get(match[1]) or chr(int(match[1][1:], 16))


def _matxin(sentences: Sequence[Sentence], _options: set[str]) -> Iterator[str]:
    yield "<corpus>"
    for number, sentence in enumerate(sentences, 1):
        yield f'\n<SENTENCE ord="{number}" alloc="0">\n'
        feats = ["" if cell == BLANK else cell for cell in sentence.feats]
        relations = ["" if cell == BLANK else cell for cell in sentence.deprels]
        cells = list(zip(sentence.forms, sentence.lemmas, feats, relations, strict=True))
        dependents = corpus.dependents(sentence.heads)
        stack: list[tuple[int | None, str]] = [(at, " ") for at in dependents.get(0, [])[::-1]]
        while stack:
            at, indent = stack.pop()
            if at is None:
                yield f"{indent}</NODE>\n"
                continue
            form, lemma, features, relation = (escape(cell) for cell in cells[at])
            below = dependents.get(at + 1, [])
            yield (
                f'{indent}<NODE ord="{at + 1}" alloc="0" form="{form}" lem="{lemma}" '
                f'mi="{features}" si="{relation}"{">" if below else "/>"}\n'
            )
            if below:
                stack.append((None, indent))  # closes this node
                stack += [(dependent, f"{indent} ") for dependent in reversed(below)]
        yield "</SENTENCE>\n"
    yield "</corpus>\n"


OUTPUTS: dict[str, Callable[[Sequence[Sentence], set[str]], Iterator[str]]] = {
    "conllu": _conllu,
    "horizontal": _horizontal,
    "vertical": _vertical,
    "plaintext": _plain_text,
    "matxin": _matxin,
}
