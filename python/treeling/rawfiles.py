"""Files of raw text: plain text, CoNLL-U or WikiExtractor's output."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from treeling import corpus
from treeling.corpus import Format, Segmenter, Sentence
from treeling.errors import InputError
from treeling.files import (
    StrPath,
    display_name,
    files_under,
    open_input,
)
from treeling.hashes import fingerprint
from treeling.keys import text_key

# Our own output, if it goes into the same folder, and notes on the text.
_NOT_TEXT = re.compile(r"\.(stage|shard|safetensors)$|^(encoder|model)\.json$|^(README|LICENSE)\b")
_WIKI_START = re.compile(rb'\W{0,3}(<doc id=|{"id":)')  # perhaps after a byte-order mark
_WIKI_TAG = re.compile(r"<doc id=.*>|</doc>")


def text_files(path: StrPath) -> list[StrPath]:
    if not Path(path).is_dir():
        return [path]
    return [file for file in files_under(path) if not _NOT_TEXT.search(file.name)]


def read_sentences(
    path: StrPath, format: Format, segmenter: Segmenter | None, for_people: bool = False
) -> Iterator[Sentence | InputError]:
    with open_input(path) as file:
        is_wiki = bool(_WIKI_START.match(file.peek(32)[:32].replace(b"\0", b"")))
        reader = corpus.reader_of(
            file, path, format, lenient=True, bulk=not for_people, segmenter=segmenter
        )
        texts = iter(reader.read_text, "")
        for item in _read_wiki(texts, path, segmenter) if is_wiki else corpus.with_errors(reader):
            if for_people and isinstance(item, InputError):
                raise item
            is_unnamed = for_people and not reader.is_conllu
            yield _named(item, path) if is_unnamed and isinstance(item, Sentence) else item


def _read_wiki(
    texts: Iterable[str], path: StrPath, segmenter: Segmenter | None
) -> Iterator[Sentence | InputError]:
    for text in texts:
        lines = [*map(_without_wiki_markup, text.split("\n"))]
        yield from [InputError(f"{display_name(path)}, a line of JSON")] * lines.count(None)
        # A blank line between lines, so that each ends a sentence.
        yield from corpus.from_text(
            "\n\n".join(filter(None, lines)), quiet=True, segmenter=segmenter
        )


def _named(sentence: Sentence, path: StrPath) -> Sentence:
    """By its file and its text. A running number would change with the segmenter, and clash."""
    stem = re.sub(r"\W+", "-", Path(path).name.partition(".")[0]).strip("-") or "text"
    name = f"{stem}-{fingerprint(text_key(sentence)) % 16**10:010x}"
    return sentence.annotated(comments=f"# sent_id = {name}\n# text = {corpus.text_of(sentence)}\n")


def _without_wiki_markup(line: str) -> str | None:
    """None for a damaged line."""
    if line.startswith('{"id":'):  # WikiExtractor's --json
        try:
            text: str = json.loads(line)["text"].replace("\n", "\n\n")
            return text.encode(errors="replace").decode()
        except (ValueError, KeyError, AttributeError):
            return None
    return "" if _WIKI_TAG.fullmatch(line.strip()) else line
