"""This module lists all that a sentence holds, so that two versions of it can be compared."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from treeling.corpus import BLANK, COLUMN_NAMES, Sentence
from treeling.corpus.confidence import is_confidence_item

__all__ = ["COMMENT", "SPACING", "Cell", "count_heads", "filled_cells", "notes", "without_aids"]

COMMENT = "comment"
_COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
_ANNOTATION = frozenset(COLUMN_NAMES.values())
# What Treeling writes to guide an annotator.
_AID = re.compile(
    r"#[ \t]*(?:highlight \w+[ \t]*=|(?:previous|next)_text[ \t]*=|confidence = [01]\.\d+\s*$"
    r"|draft[ \t]*=[ \t]*[0-9a-f]{16}|annotation = model-labelled by Treeling)"
)
# What reading plain text writes.
_LAYOUT_COMMENT = re.compile(r"#[ \t]*(?:(?:sent_id|text)[ \t]*=|new(?:par|doc)\s*$)")
SPACING = ("SpaceAfter", "SpacesAfter", "SpacesBefore")


class Cell(NamedTuple):
    """A cell is a filled field of a row, one item of its MISC, or a comment line."""

    row: str  # its ID; empty for a comment
    column: str
    value: str

    @property
    def is_annotation(self) -> bool:
        """Whether it is one of a word's cells from LEMMA to DEPREL."""
        return self.column in _ANNOTATION and self.row.isdigit()

    @property
    def is_layout(self) -> bool:
        """Whether it only names the sentence, or says how its text is cut and spaced."""
        if self.column == COMMENT:
            return _LAYOUT_COMMENT.match(self.value) is not None
        return self.column == "FORM" or (self.column == "MISC" and self.value.startswith(SPACING))

    def __str__(self) -> str:
        return f"{self.row} {self.column} {self.value}" if self.row else self.value


def filled_cells(sentence: Sentence) -> Iterator[Cell]:
    """Yield every cell in NFC, in ranges and empty nodes too, but for the aids to annotators."""
    return _cells(sentence, frozenset())


def notes(sentence: Sentence) -> Iterator[Cell]:
    """Yield the cells other than the words' forms and their annotation from LEMMA to DEPREL."""
    return _cells(sentence, _ANNOTATION | {"FORM"})


def count_heads(sentence: Sentence) -> int:
    """Return how many words have a head."""
    return len(sentence) - sentence.heads.count(None)


def without_aids(sentence: Sentence) -> Sentence:
    """Return the sentence without confidence, highlights, neighbours and marks of a draft."""
    lines = sentence.comments.split("\n")[:-1]
    comments = "".join(f"{line}\n" for line in lines if not _AID.match(line))
    misc = [
        "|".join(item for item in cell.split("|") if not is_confidence_item(item)) or BLANK
        if "Prob=" in cell
        else cell
        for cell in sentence.misc
    ]
    if (comments, misc) == (sentence.comments, sentence.misc):
        return sentence
    return sentence.annotated(comments=comments, misc=misc)


def _cells(sentence: Sentence, skipped_in_words: frozenset[str]) -> Iterator[Cell]:
    names, text = [*_COLUMNS], str(sentence)
    if sentence.declared_columns:
        names = sentence.extend_columns(names)
        text = sentence.in_columns(names)
    in_other_rows = [(at, name) for at, name in enumerate(names) if name != "ID"]
    in_words = [(at, name) for at, name in in_other_rows if name not in skipped_in_words]
    id_at = names.index("ID")
    for line in unicodedata.normalize("NFC", text).rstrip("\n").split("\n"):
        if line.startswith("#"):
            if not _AID.match(line):
                yield Cell("", COMMENT, line.rstrip())
            continue
        fields = line.split("\t")
        for at, name in in_words if fields[id_at].isdigit() else in_other_rows:
            if fields[at] == BLANK:
                continue
            for value in fields[at].split("|") if name == "MISC" else [fields[at]]:
                if not is_confidence_item(value):
                    yield Cell(fields[id_at], name, value)
