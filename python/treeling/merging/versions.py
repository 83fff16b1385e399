"""This module makes one sentence of several versions, and says what it could not keep."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from treeling.corpus import BLANK, COLUMN_NAMES, Sentence
from treeling.corpus.cells import SPACING, Cell, filled_cells, without_aids
from treeling.corpus.drafts import human_part, is_draft, with_draft_mark

__all__ = [
    "Version",
    "cleaned",
    "completed",
    "missing_cells",
    "with_comment",
    "with_headings",
    "with_model_cells",
]


class Version(NamedTuple):
    """A version is a sentence as one file has it."""

    file: str
    sentence: Sentence

    @property
    def work(self) -> Sentence:
        """The sentence without what a model wrote, and without the aids to annotators."""
        return without_aids(human_part(self.sentence))


def cleaned(sentence: Sentence) -> Sentence:
    """Return the sentence without the aids to annotators. An untouched draft keeps its mark."""
    bare = without_aids(sentence)
    if not is_draft(sentence):
        return bare
    lines = sentence.comments.split("\n")[:-1]
    marks = [line for line in lines if line.lstrip("# \t").startswith(("draft", "annotation"))]
    kept = {*bare.comments.split("\n"), *marks}
    return bare.annotated(comments="".join(f"{line}\n" for line in lines if line in kept))


def completed(sentence: Sentence, other: Sentence) -> Sentence:
    """Return the sentence with the columns, MISC attributes and comments that only `other` has.

    A single blank cell stays blank, since someone may have cleared it.
    """
    own_keys = {_key(line) for line in sentence.comments.split("\n")}
    added = [line for line in other.comments.split("\n")[:-1] if _key(line) not in own_keys]
    sentence = sentence.annotated(comments=sentence.comments + "".join(f"{a}\n" for a in added))
    if sentence.forms != other.forms:
        return sentence
    blank = [name for name in COLUMN_NAMES if _is_blank(getattr(sentence, name))]
    if "feats" in blank and "upos" not in blank:  # a tagged word may have no features
        blank.remove("feats")
    if "heads" not in blank and sentence.heads != other.heads and "deprels" in blank:
        blank.remove("deprels")
    columns: dict[str, Any] = {name: getattr(other, name) for name in blank}
    own_keys = {*SPACING, *(_key(item) for cell in sentence.misc for item in cell.split("|"))}
    misc = []
    for own, others in zip(sentence.misc, other.misc, strict=True):
        items = [own, *(item for item in others.split("|") if _key(item) not in own_keys)]
        misc.append("|".join(item for item in items if item != BLANK) or BLANK)
    return sentence.annotated(**columns, misc=misc, keep_graph=True)


def with_headings(sentence: Sentence, original: Sentence) -> Sentence:
    """Return the sentence with the original's ID and breaks, if an editor has dropped them."""
    keys = {"newdoc", "newdoc id", "newpar", "newpar id", "sent_id"}
    keys -= {_key(line) for line in sentence.comments.split("\n")}
    added = [f"{line}\n" for line in original.comments.split("\n") if _key(line) in keys]
    return sentence.annotated(comments="".join(added) + sentence.comments)


def missing_cells(
    version: Sentence, kept: Sequence[Sentence], *, by_row: bool = True
) -> list[Cell]:
    """Return the version's cells that none of the `kept` sentences has, in that row or in any."""

    def key(cell: Cell) -> Cell:
        return cell if by_row else cell._replace(row="")

    present = {key(cell) for sentence in kept for cell in filled_cells(sentence)}
    return [cell for cell in filled_cells(version) if key(cell) not in present]


def with_model_cells(work: Sentence, draft: Sentence) -> Sentence:
    """Return the draft with the notes of `work`, if they share a person's cells; else `work`."""
    if not is_draft(draft) or work.forms != draft.forms:
        return work
    human = human_part(draft)
    if all(getattr(work, name) == getattr(human, name) for name in COLUMN_NAMES):
        columns = {name: getattr(draft, name) for name in COLUMN_NAMES}
        return with_draft_mark(work.annotated(**columns, keep_graph=True), work)
    return work


def with_comment(sentence: Sentence, comment: str) -> Sentence:
    """Return the sentence with one more comment line, unless it has that line."""
    line = f"# {' '.join(comment.split())}\n"
    if line in sentence.comments:
        return sentence
    return sentence.annotated(comments=sentence.comments + line)


def _key(item: str) -> str:
    return item.partition("=")[0].strip("# \t")


def _is_blank(cells: Sequence[object]) -> bool:
    return all(cell in (BLANK, None) for cell in cells)
