"""Reading and writing sentences: CoNLL-U, plain text, lists of words and `conllu.TokenList`."""

import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import IO, TYPE_CHECKING, Literal, TypeAlias

from treeling import _core
from treeling._util.files import StrPath, can_be_reread, display_name, open_input, open_output
from treeling._util.progress import log
from treeling.corpus.serialization import serialize as serialize
from treeling.errors import InputError

if TYPE_CHECKING:
    from conllu import TokenList

Sentence: TypeAlias = _core.conllu.Sentence
SentenceLike: TypeAlias = "Sentence | TokenList"
Segmenter: TypeAlias = _core.conllu.Segmenter
Format: TypeAlias = Literal["auto", "conllu", "text", "lines", "words", "vertical"]

MAX_WORDS = _core.conllu.MAX_WORDS
"""The most words in a sentence that is trained on or parsed."""

BLANK = "_"
COLUMN_NAMES = {
    "lemmas": "LEMMA",
    "upos": "UPOS",
    "xpos": "XPOS",
    "feats": "FEATS",
    "heads": "HEAD",
    "deprels": "DEPREL",
}
CONLLU_NAME = re.compile(r"\.conll(?:up?)?(\.gz|\.xz)?$", re.IGNORECASE)
_HEADER_KEY = "global.columns"
_TEXT = re.compile(r"^#[ \t]*text[ \t]*= *(.+)$", re.MULTILINE)


def read(path: StrPath, *, lenient: bool = False) -> Iterator[Sentence]:
    """Stream a CoNLL-U file, whose annotation may be absent or wrong.

    With `lenient`, ranges of one word, such as `7-7`, are dropped instead of refused.
    """
    return read_input(path, "conllu", lenient=lenient)


def read_input(
    path: StrPath,
    format: Format = "auto",
    *,
    lenient: bool = False,
    segmenter: Segmenter | None = None,
) -> Iterator[Sentence]:
    """Stream CoNLL-U or text. Without a `segmenter`, text is cut by Unicode's rules."""
    with open_reader(path, format, lenient=lenient, segmenter=segmenter) as reader:
        yield from reader


@contextmanager
def open_reader(
    path: StrPath,
    format: Format = "auto",
    *,
    lenient: bool = False,
    segmenter: Segmenter | None = None,
) -> Iterator[_core.conllu.Reader]:
    """Like `read_input`, but the reader can go on after raising an error for one sentence."""
    with open_input(path) as file:
        yield reader_of(file, path, format, lenient=lenient, segmenter=segmenter)


def reader_of(
    file: IO[bytes],
    path: StrPath,
    format: Format,
    *,
    lenient: bool,
    bulk: bool = False,
    quiet: bool = False,
    segmenter: Segmenter | None = None,
) -> _core.conllu.Reader:
    """`bulk` is for a raw corpus: bytes that are not text become U+FFFD, with no warning, and a
    line ends a sentence unless the text is plainly wrapped."""
    if format == "auto" and CONLLU_NAME.search(os.fspath(path)):
        format = "conllu"
    warn = None if bulk or quiet else _warn
    return _core.conllu.Reader(file, display_name(path), format, lenient, bulk, warn, segmenter)


def is_conllu_file(path: StrPath, format: Format) -> bool:
    """False for a stream, which cannot be examined without using it up."""
    if not can_be_reread(path):
        return False
    with open_reader(path, format) as reader:
        return reader.is_conllu


def read_small_file(path: StrPath, what: str) -> str:
    """The whole text of a file of settings."""
    with open_reader(path, "text") as reader:
        text = reader.read_text()
        if reader.read_text():
            raise InputError(f"{path}: is over 1 MiB, the limit for {what}. Check the path.")
    return text


def with_errors(reader: _core.conllu.Reader) -> Iterator[Sentence | InputError]:
    """Each sentence, or what is wrong with it."""
    while True:
        try:
            yield from reader
            return
        except InputError as malformed:
            yield malformed


def read_treebanks(paths: Iterable[StrPath], *, lenient: bool = False) -> list[Sentence]:
    """All the sentences to train on, or one error for the problems of all the files."""
    return [sentence for own in read_treebanks_by_file(paths, lenient=lenient) for sentence in own]


def read_treebanks_by_file(
    paths: Iterable[StrPath], *, lenient: bool = False
) -> list[list[Sentence]]:
    """Return the sentences of each file, or raise one error for the problems of all the files."""
    report = _core.conllu.Report()
    treebanks = [_read_checked(path, lenient, report) for path in paths]
    if report:
        raise InputError(str(report))
    return treebanks


def _read_checked(path: StrPath, lenient: bool, report: _core.conllu.Report) -> list[Sentence]:
    n_problems = len(report)
    try:
        with open_reader(path, "conllu", lenient=lenient) as reader:
            sentences = reader.read_checked(report)
    except InputError as unreadable:
        report.add_file_problem(str(unreadable))
        return []
    if not sentences and len(report) == n_problems:
        report.add_file_problem(
            f"{display_name(path)}: has no sentences. Name a CoNLL-U file with annotated sentences."
        )
    return sentences


def write(sentences: Iterable[SentenceLike], path: StrPath | None) -> None:
    """Write UTF-8 with LF to `path`, or to standard output: all of it, or nothing."""
    converted: Iterable[Sentence] = map(as_sentence, sentences)
    if isinstance(sentences, Sequence):
        converted = [*converted]  # one header then serves sentences from different files
    with open_output(path) as file:
        file.writelines(text.encode() for text in serialize(converted))


def as_sentence(item: SentenceLike) -> Sentence:
    """A `Sentence` as it is, or a `conllu.TokenList` converted."""
    if isinstance(item, Sentence):
        return item
    from conllu import TokenList

    if isinstance(item, TokenList):
        return from_tokenlist(item)
    raise InputError(f"{item!r:.60} is no sentence. Give a list of Sentence or conllu.TokenList.")


def from_text(
    text: str, format: Format = "text", *, quiet: bool = False, segmenter: Segmenter | None = None
) -> list[Sentence]:
    """The sentences of a string, as `read_input` finds them in a file."""
    warn = None if quiet else _warn
    return list(_core.conllu.Reader(text, "the text", format, False, False, warn, segmenter))


def text_of(sentence: Sentence) -> str | None:
    """Its `# text` comment."""
    return match[1] if (match := _TEXT.search(sentence.comments)) else None


def visible_length(text: str) -> int:
    """A length that stays the same when text is read and cut into tokens."""
    return sum(c.isprintable() and c != " " for c in unicodedata.normalize("NFD", text))


def base_relation(relation: str) -> str:
    """Without its subtype."""
    return relation.partition(":")[0]


def dependents(heads: Iterable[int | None]) -> dict[int | None, list[int]]:
    """By the ID of a head, the indexes of its dependents."""
    found: dict[int | None, list[int]] = {}
    for word, head in enumerate(heads):
        found.setdefault(head, []).append(word)
    return found


def from_words(words: Sequence[str], sent_id: str | int) -> Sentence:
    """A sentence of exactly these words."""
    return _core.conllu.from_words(words, str(sent_id))


def from_tokenlist(tokens: "TokenList") -> Sentence:
    """Fields that a token lacks are blank, and tokens without IDs are numbered."""
    from conllu.parser import DEFAULT_FIELDS
    from conllu.serializer import serialize_field

    known = (*DEFAULT_FIELDS, "upostag", "xpostag")
    extra_fields = [field for field in tokens.default_fields or () if field not in known]
    fields, metadata = [*DEFAULT_FIELDS, *extra_fields], dict(tokens.metadata)
    if extra_fields or _HEADER_KEY in metadata:
        metadata[_HEADER_KEY] = " ".join(fields).upper()
    lines = [
        f"# {key}" if value in (None, "") else f"# {key} = {value}"
        for key, value in metadata.items()
    ]
    for position, token in enumerate(tokens, 1):
        cells = [token.get("id", position), token.get("form") or ""]
        cells += [token.get(field) for field in fields[2:]]
        lines.append("\t".join(map(serialize_field, cells)))
    try:
        return Sentence("\n".join(lines))
    except InputError as error:
        raise InputError(f"the token list, written as CoNLL-U: {error}") from None


def to_tokenlist(sentence: Sentence) -> "TokenList":
    """Comments without a value become keys of the metadata. A HEAD that is no number is None."""
    from conllu.parser import DEFAULT_FIELDS, parse_token_and_metadata

    text, columns = str(sentence), [field.upper() for field in DEFAULT_FIELDS]
    if sentence.declared_columns:
        columns = sentence.extend_columns(columns)
        text = _core.conllu.header_line(columns) + sentence.in_columns(columns)
    return parse_token_and_metadata(
        text,
        fields=[name.lower() for name in columns],
        field_parsers={"head": lambda row, at: int(row[at]) if row[at].isdecimal() else None},
        metadata_parsers={"__fallback__": lambda key, value: (key, value)},
    )


def _warn(message: str) -> None:
    log.warning("warning: %s", message)
