"""This module recognises interlinear files by their beginning, and reads them as sentences."""

import codecs
import re
from collections.abc import Callable, Iterator, Sequence
from io import BufferedReader

from treeling import corpus
from treeling._util.files import StrPath, display_name, open_input
from treeling._util.progress import log
from treeling.corpus import Format, Segmenter, Sentence
from treeling.errors import InputError
from treeling.interlinear.elan import read_elan
from treeling.interlinear.flex import read_flex
from treeling.interlinear.roles import Choices, role_of
from treeling.interlinear.sentences import has_text, is_stray, to_sentences, with_unique_ids
from treeling.interlinear.tables import HEADINGS, read_table
from treeling.interlinear.toolbox import read_toolbox
from treeling.interlinear.utterances import Document, Utterance
from treeling.readers import check_not_workbook, read_whole
from treeling.readers.tables import heading_key

BEGINNING_BYTES = 4096
HEADER_LINES = 5  # a table's header may follow a title
MAX_PLACES = 5  # a warning names so many
_MARKER = re.compile(r"^[ \t]*\\([A-Za-z_][\w@-]*)(?=\s|$)", re.MULTILINE)
_ANALYSER_LINE = re.compile(r'^\^[^/$\n]+/[^$\n]*<[^$\n]*\$|^"<.*>".*\n\s+"', re.MULTILINE)
_TIME_COLUMNS = re.compile(r"(^|\t)([\d:]+\.\d+\t+){2}")
_HEADWORDS = {"form", "word", "lexeme", "headword", "lx"}


class Reader:
    """A reader turns the files of one interlinear format into sentences."""

    def __init__(self, read: Callable[[bytes, str, Choices], Document]) -> None:
        self._read = read

    def check(self, file: BufferedReader, path: StrPath) -> None:
        """Raise the error that reading an open file would, and log nothing."""
        self._document(file, display_name(path), {})

    def sentences(self, file: BufferedReader, path: StrPath, choices: Choices) -> list[Sentence]:
        """Return an open file's sentences, and log what was chosen and what was not aligned."""
        name = display_name(path)
        utterances, account = self._document(file, name, choices)
        sentences = [*with_unique_ids(to_sentences(utterances))]
        log.info("%s: %s sentence(s), from %s", name, f"{len(sentences):,}", account)
        _warn(
            name,
            [each for each in utterances if each.unaligned and has_text(each)],
            "sentence(s) have lines that do not fit their words, kept as `# unaligned_...`",
        )
        _warn(
            name,
            [*filter(is_stray, utterances)],
            "record(s) have no text, and are kept as `# without_text` on the next sentence",
        )
        return sentences

    def _document(self, file: BufferedReader, name: str, choices: Choices) -> Document:
        document = self._read(read_whole(file, name), name, choices)
        if not any(map(has_text, document.utterances)):
            raise InputError(f"{name}: has no sentence with text ({document.account}).")
        return document


def read_input(
    path: StrPath,
    format: Format = "auto",
    *,
    lenient: bool = False,
    segmenter: Segmenter | None = None,
) -> Iterator[Sentence]:
    """Stream the sentences of an interlinear file, or of whatever `corpus.read_input` reads."""
    with open_input(path) as file:
        if reader := reader_for(file, path, format):
            yield from reader.sentences(file, path, {})
        else:
            yield from corpus.reader_of(file, path, format, lenient=lenient, segmenter=segmenter)


def reader_for(
    file: BufferedReader, path: StrPath, format: Format, *, is_table: bool = False
) -> Reader | None:
    """Return the reader of an interlinear file, or None for CoNLL-U and plain text.

    Dictionaries and analysers' output are refused. With `is_table`, no heading need be known.
    """
    if format != "auto" or corpus.CONLLU_NAME.search(str(path)):
        return None
    name, data = display_name(path), file.peek(BEGINNING_BYTES)[:BEGINNING_BYTES]
    check_not_workbook(data, name)
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = data.decode("utf-16" if is_utf16 else "utf-8-sig", "replace").replace("\r", "\n").strip()
    if text.startswith("<"):
        return _xml_reader(text, name)
    if len(_ANALYSER_LINE.findall(re.sub("\n+", "\n", text))) > 1:
        raise InputError(
            f"{name}: is the output of a morphological analyser (an Apertium or CG3 stream), "
            "which is not read. Convert it to CoNLL-U, or give the text that it was made from."
        )
    markers = _MARKER.findall(text)
    if "lx" in markers and not {"tx", "t"} & {*markers[: markers.index("lx")]}:
        raise _dictionary(name, "a Toolbox dictionary")
    roles = set(map(role_of, markers))
    lines = [line for line in text.split("\n") if line.strip()]
    is_marked = 2 * len(markers) > len(lines) or (text.startswith("\\") and "text" in roles)
    if text.startswith("\\_sh") or (len(markers) > 1 and is_marked):
        return Reader(read_toolbox)
    if _has_header(lines, name) or is_table:
        return Reader(read_table)
    if 2 * sum(bool(_TIME_COLUMNS.search(line)) for line in lines) >= len(lines) > 0:
        raise InputError(
            f"{name}: is a table with times, as ELAN exports it, and no heading names its text. "
            "Give the .eaf file, or head the columns with `text`, `translation`, `start` and `end`."
        )
    return None


def _xml_reader(text: str, name: str) -> Reader | None:
    if "<ANNOTATION_DOCUMENT" in text:
        return Reader(read_elan)
    if "<interlinear-text" in text:
        return Reader(read_flex)
    if re.search(r"<lift\b", text):
        raise _dictionary(name, "a LIFT dictionary")
    return None


def _has_header(lines: Sequence[str], name: str) -> bool:
    """Return whether one of the first lines names a column of text and another known column."""
    for line in lines[:HEADER_LINES]:
        cells = {heading_key(cell) for cell in re.split("[\t,;]", line)}
        if line.startswith("#") or any(map(str.isdigit, cells)):
            continue  # a comment, or a row of CoNLL-U or of data
        roles = {role for role, headings in HEADINGS.items() if cells.intersection(headings)}
        is_glossed = bool(roles & {"gloss", "translation"}) or cells >= {"id", "text"}
        if is_glossed and roles & {"text", "morphemes"} and not cells & _HEADWORDS:
            return True
        if cells & _HEADWORDS and roles & {"gloss", "class"} and "ref" not in roles:
            raise _dictionary(name, "a table of words")
    return False


def _dictionary(name: str, kind: str) -> InputError:
    return InputError(
        f"{name}: is {kind}, not a text. Give it with --lexicon, to `train`, `parse` or `select`."
    )


def _warn(name: str, utterances: Sequence[Utterance], what: str) -> None:
    if utterances:
        places = ", ".join(utterance.place for utterance in utterances[:MAX_PLACES])
        more = ", ..." if len(utterances) > MAX_PLACES else ""
        log.warning("warning: %s: %s %s: %s%s", name, f"{len(utterances):,}", what, places, more)
