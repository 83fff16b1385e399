"""Raw text as a stream of words: from plain text, CoNLL-U or WikiExtractor's output."""

import hashlib
import json
import re
from array import array
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from treeling import corpus
from treeling.corpus import Sentence
from treeling.errors import InputError
from treeling.files import StrPath, display_name
from treeling.training.data import Paths, as_list, digest
from treeling.translit import normalize

MIN_WORDS = 1000
MAX_WORDS = 200_000_000
HELD_OUT_EVERY = 20
# Hidden files, and our own output if it goes into the same folder.
_NOT_TEXT = re.compile(r"(^|/)\.|\.stage$|\.safetensors$|(^|/)(encoder|model)\.json$")
_WIKI_TAG = re.compile(r"<doc id=.*>|</doc>")


class RawText(NamedTuple):
    words: list[str]  # each distinct word, as models see it
    train: NDArray[np.uint32]  # the text, as indices into `words`
    held_out: NDArray[np.uint32]

    def counts(self) -> NDArray[np.int64]:
        """How often each word is in the training part."""
        return np.bincount(self.train, minlength=len(self.words))

    def digest(self) -> str:
        parts = (hashlib.sha256(part.data).hexdigest() for part in (self.train, self.held_out))
        return digest([*self.words, *parts])


def sentence_key(sentence: Sentence) -> str:
    """The same for a sentence however it is cut into words."""
    return "".join(normalize(sentence.forms))


def read_raw(paths: Paths, exclude: Iterable[Sentence] = ()) -> RawText:
    """Files, or folders of them. Repeated sentences go, and so do those in `exclude`."""
    numbers: dict[str, int] = {}
    train, held_out = array("I"), array("I")
    seen = {hash(sentence_key(part)) for sentence in exclude for part in _as_in_text(sentence)}
    n_kept = 0
    names = ", ".join(map(display_name, as_list(paths)))
    for sentence in (s for path in as_list(paths) for file in _files(path) for s in _read(file)):
        if (key := hash(sentence_key(sentence))) in seen:
            continue
        seen.add(key)
        n_kept += 1
        part = train if n_kept % HELD_OUT_EVERY else held_out
        part.extend(numbers.setdefault(word, len(numbers)) for word in normalize(sentence.forms))
        if len(train) > MAX_WORDS:
            raise InputError(f"{names}: has over {MAX_WORDS:,} words, the limit. Give a sample.")
    if len(train) + len(held_out) < MIN_WORDS or not held_out:
        raise InputError(
            f"{names}: too little raw text: {len(train) + len(held_out)} words in {n_kept} "
            f"different sentences. Give at least {MIN_WORDS} words in {HELD_OUT_EVERY} sentences, "
            "and better a hundred times as many."
        )
    return RawText(list(numbers), np.asarray(train), np.asarray(held_out))


def _as_in_text(sentence: Sentence) -> list[Sentence]:
    """In raw text, its multiword tokens are whole and it may be cut into several sentences."""
    text = corpus.to_tokenlist(sentence).metadata.get("text") or " ".join(sentence.forms)
    return [sentence, *corpus.from_text(text)]


def _files(path: StrPath) -> list[StrPath]:
    if not Path(path).is_dir():
        return [path]
    files = (file for file in sorted(Path(path).rglob("*")) if file.is_file())
    return [file for file in files if not _NOT_TEXT.search(file.relative_to(path).as_posix())]


def _read(path: StrPath) -> Iterator[Sentence]:
    with corpus.open_reader(path) as reader:
        if reader.is_conllu:
            yield from reader
            return
        for text in iter(reader.read_text, ""):
            lines = (_without_wiki_markup(line) for line in text.split("\n"))
            # A blank line between lines, so that each ends a sentence.
            yield from corpus.from_text("\n\n".join(lines))


def _without_wiki_markup(line: str) -> str:
    if line.startswith('{"id":'):  # WikiExtractor's --json
        try:
            return str(json.loads(line)["text"]).replace("\n", "\n\n")
        except (ValueError, KeyError):
            return line
    return "" if _WIKI_TAG.fullmatch(line.strip()) else line
