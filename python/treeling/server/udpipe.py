"""The input and output formats of UDPipe's REST API."""

import re
from collections.abc import Callable, Iterator, Sequence
from html import escape
from itertools import islice

from treeling import corpus
from treeling.corpus import BLANK, Format, Sentence

INPUTS: dict[str, Format] = {
    "conllu": "conllu",
    "horizontal": "words",
    "vertical": "vertical",
    "generic_tokenizer": "text",
}
_SPACES_AFTER = re.compile(r"(?:^|\|)SpacesAfter=([^|]*)")
_ESCAPES = {"s": " ", "t": "\t", "r": "\r", "n": "\n", "p": "|", "\\": "\\"}


def edit_tokens(sentence: Sentence, edit: Callable[[str, str], str]) -> Sentence:
    """`edit` maps each token's form and MISC to its new MISC."""
    rows = [line.split("\t") for line in str(sentence).removeprefix(sentence.comments).split("\n")]
    covered = 0
    for row in rows[:-2]:
        first, _, last = row[0].partition("-")
        if last or int(first) > covered:
            covered, row[9] = int(last or first), edit(row[1], row[9])
    return Sentence(sentence.comments + "\n".join(map("\t".join, rows)))


def with_ranges(sentences: Sequence[Sentence], text: str) -> list[Sentence]:
    """TokenRange counts the characters of the text as it was sent."""
    places = (at for at, character in enumerate(text) for _ in range(corpus.ink(character)))

    def add_range(form: str, misc: str) -> str:
        if not (own := [*islice(places, corpus.ink(form))]):
            return misc
        return f"{misc}|TokenRange={own[0]}:{own[-1] + 1}".removeprefix(f"{BLANK}|")

    return [edit_tokens(sentence, add_range) for sentence in sentences]


def with_single_spaces(sentence: Sentence) -> Sentence:
    return edit_tokens(sentence, lambda _, misc: _SPACES_AFTER.sub("", misc) or BLANK)


def _horizontal(sentences: Sequence[Sentence]) -> Iterator[str]:
    for sentence in sentences:
        yield " ".join(form.replace(" ", "\u00a0") for form in sentence.forms) + "\n"


def _vertical(sentences: Sequence[Sentence]) -> Iterator[str]:
    return ("\n".join(sentence.forms) + "\n\n" for sentence in sentences)


def _plain_text(sentences: Sequence[Sentence]) -> Iterator[str]:
    def unescape(match: re.Match[str]) -> str:
        return _ESCAPES.get(match[1]) or chr(int(match[1][1:], 16))

    gap = ""
    for number, sentence in enumerate(sentences):
        if number and re.search(r"^# new(par|doc)", sentence.comments, re.MULTILINE):
            gap = gap if "\n" in gap else "\n\n"
        for form, _, misc in sentence.tokens:
            yield gap + form
            gap = "" if "SpaceAfter=No" in misc.split("|") else " "
            if spaces := _SPACES_AFTER.search(misc):
                gap = re.sub(
                    r"\\([strnp\\]|u(?![dD][89a-fA-F])[0-9a-fA-F]{4})", unescape, spaces[1]
                )
    yield "\n" if gap == " " else gap


def _matxin(sentences: Sequence[Sentence]) -> Iterator[str]:
    yield "<corpus>"
    for number, sentence in enumerate(sentences, 1):
        yield f'\n<SENTENCE ord="{number}" alloc="0">\n'
        cells = [
            *zip(sentence.forms, sentence.lemmas, sentence.feats, sentence.deprels, strict=True)
        ]
        dependents = corpus.dependents(sentence.heads)
        stack: list[tuple[int | None, str]] = [(at, " ") for at in dependents.get(0, [])[::-1]]
        while stack:
            at, indent = stack.pop()
            if at is None:
                yield f"{indent}</NODE>\n"
                continue
            form, lemma, feats, relation = (escape(cell) for cell in cells[at])
            feats, relation = (cell * (cell != BLANK) for cell in (feats, relation))
            below = dependents.get(at + 1, [])
            yield (
                f'{indent}<NODE ord="{at + 1}" alloc="0" form="{form}" lem="{lemma}" '
                f'mi="{feats}" si="{relation}"{">" if below else "/>"}\n'
            )
            stack += [(None, indent)] * bool(below) + [(each, f"{indent} ") for each in below[::-1]]
        yield "</SENTENCE>\n"
    yield "</corpus>\n"


OUTPUTS: dict[str, Callable[[Sequence[Sentence]], Iterator[str]]] = {
    "conllu": lambda sentences: map(str, sentences),
    "horizontal": _horizontal,
    "vertical": _vertical,
    "plaintext": _plain_text,
    "matxin": _matxin,
}
