"""This module tells a model's output from a person's annotation.

A sentence that a model has annotated has a comment such as
`# draft = HASH from HASH filled LEMMA HEAD:2,5 misc HASH`. Its parts are these:

- The first hash covers the columns FORM to DEPREL. Any correction there makes it wrong, and the
  sentence a person's.
- `from` is there if the model was given a person's work, and has the hash of that.
- `filled` names the model's columns if a person annotated the others, and the model's words in a
  column that they share.
- `misc` covers the notes: DEPS, MISC and the comments. An edit there, such as a gloss, leaves the
  sentence a draft, since its tree is unchecked, but it is a person's work that must not be lost.
"""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any

from treeling._util.hashes import fingerprint
from treeling.corpus import BLANK, COLUMN_NAMES, Sentence
from treeling.corpus.cells import Cell, filled_cells, notes

__all__ = [
    "ARTIFICIAL",
    "HOW_TO_CHECK",
    "annotation_hash",
    "descends_from",
    "gold_part",
    "has_human_work",
    "human_annotation_hash",
    "human_cells",
    "human_part",
    "is_draft",
    "with_draft_mark",
    "with_mark_of",
    "without_draft_mark",
]

ARTIFICIAL = "# annotation = model-labelled by Treeling"
HOW_TO_CHECK = (
    "To mark a sentence as checked, correct it, or delete its `# draft` line "
    "(and the `# annotation` line, if `augment` wrote it)."
)
_MARK = re.compile(
    r"^#[ \t]*draft[ \t]*=[ \t]*(?P<own>[0-9a-f]{16})(?: from (?P<given>[0-9a-f]{16}))?"
    r"(?P<filled> filled(?: [A-Z]+(?::[0-9,]+)?)*)?(?: misc (?P<misc>[0-9a-f]{8}))?[ \t\r]*\n",
    re.MULTILINE,
)


def annotation_hash(sentence: Sentence) -> str:
    """Return a hash of the words and their annotation. Comments, DEPS and MISC do not count."""
    cells = [*sentence.forms, *_labels(sentence), str(sentence.heads)]
    text = unicodedata.normalize("NFC", "\t".join(cells))
    return f"{fingerprint(text):016x}"


def is_draft(sentence: Sentence) -> bool:
    """Return whether a model wrote some or all of the annotation, and nobody has corrected it.

    A sentence of `augment` that has no hash counts too, since it says that it is model-labelled.
    """
    if _MARK.search(sentence.comments):
        return _valid_mark(sentence) is not None
    return ARTIFICIAL in sentence.comments


def human_part(sentence: Sentence) -> Sentence:
    """Return the sentence with a model's cells blank, if it is an untouched draft."""
    if not is_draft(sentence):
        return sentence
    mark = _valid_mark(sentence)
    filled = mark["filled"].split()[1:] if mark and mark["filled"] else COLUMN_NAMES.values()
    model_words = {name: words for name, _, words in (each.partition(":") for each in filled)}
    columns: dict[str, Any] = {}
    for column, name in COLUMN_NAMES.items():
        if name in model_words:
            ids, blank = set(model_words[name].split(",")), None if column == "heads" else BLANK
            columns[column] = [
                cell if model_words[name] and str(word) not in ids else blank
                for word, cell in enumerate(getattr(sentence, column), 1)
            ]
    return without_draft_mark(sentence).annotated(**columns, keep_graph=True)


def human_annotation_hash(sentence: Sentence) -> str | None:
    """Return the hash of the annotation that may be a person's, or None if there is none."""
    human = human_part(sentence)
    return annotation_hash(human) if _is_annotated(human) else None


def gold_part(sentence: Sentence) -> Sentence | None:
    """Return what may be scored against, or None for a draft with no cell of a person's."""
    human = human_part(sentence)
    return human if human is sentence or _is_annotated(human) else None


def human_cells(sentence: Sentence) -> list[Cell]:
    """Return the cells that no model wrote."""
    return list(filled_cells(human_part(sentence)))


def has_human_work(sentence: Sentence) -> bool:
    """Return whether the sentence may have more of a person's than its text, cut into words.

    Notes that a draft merely copied from its input do not count, unless the model was told to keep
    them. No model fills the extra columns of CoNLL-U Plus, so those always count.
    """
    if mark := _valid_mark(sentence):
        return bool(mark["given"] or sentence.declared_columns or _has_edited_notes(sentence))
    return _work_hash(sentence) is not None


def descends_from(sentence: Sentence, original: Sentence) -> bool:
    """Return whether the sentence began with all of a person's work that `original` has now."""
    mark = _MARK.search(sentence.comments)
    return _work_hash(original) in (None, mark and mark["given"])


def with_draft_mark(sentence: Sentence, given: Sentence | None = None) -> Sentence:
    """Return the sentence marked as a draft. `given` has the cells that the model took over."""
    if given is None:
        # A new parse keeps the notes, so they stay a person's if they were.
        mark = _MARK.search(sentence.comments)
        has_own_notes = _has_edited_notes(sentence) or (
            mark and mark["given"] and any(not note.is_layout for note in notes(sentence))
        )
        return _marked(sentence, _origin(sentence) if has_own_notes else None, "")
    origin = _origin(given) if has_human_work(given) else None
    if human_annotation_hash(given) is None:
        return _marked(sentence, origin, "")
    return _marked(sentence, origin, _filled(sentence, human_part(given)))


def without_draft_mark(sentence: Sentence) -> Sentence:
    """Return the sentence without its `# draft` line."""
    return sentence.annotated(comments=_MARK.sub("", sentence.comments))


def with_mark_of(original: Sentence, converted: Sentence) -> Sentence:
    """Return a converted sentence, such as a romanised one, as a draft if the original is one."""
    if mark := _valid_mark(original):
        origin = _origin(original) if has_human_work(original) else None
        return _marked(converted, origin, mark["filled"] or "")
    return converted


def _marked(sentence: Sentence, origin: str | None, filled: str) -> Sentence:
    mark = f"# draft = {annotation_hash(sentence)}"
    if origin:
        mark += f" from {origin}"
    mark += f"{filled} misc {_hash(notes(sentence))[:8]}"
    return sentence.annotated(comments=f"{_MARK.sub('', sentence.comments)}{mark}\n")


def _filled(sentence: Sentence, human: Sentence) -> str:
    """Return the part of a mark that names the cells in which a model has written."""
    parts = [" filled"]
    for column, name in COLUMN_NAMES.items():
        given = getattr(human, column)
        pairs = enumerate(zip(given, getattr(sentence, column), strict=True), 1)
        if words := [str(word) for word, (old, new) in pairs if old != new]:
            is_shared = any(cell not in (BLANK, None) for cell in given)
            parts.append(f"{name}:{','.join(words)}" if is_shared else name)
    return " ".join(parts)


def _origin(sentence: Sentence) -> str:
    """Return the hash of the work that the sentence's first draft was given, or else its own."""
    mark = _MARK.search(sentence.comments)
    return (mark and mark["given"]) or _work_hash(sentence) or _hash(())


def _work_hash(sentence: Sentence) -> str | None:
    work = [cell for cell in human_cells(sentence) if not cell.is_layout]
    return _hash(work) if work else None


def _valid_mark(sentence: Sentence) -> re.Match[str] | None:
    mark = _MARK.search(sentence.comments)
    return mark if mark and mark["own"] == annotation_hash(sentence) else None


def _has_edited_notes(sentence: Sentence) -> bool:
    """Return whether the notes have changed since a model marked the sentence."""
    mark = _MARK.search(sentence.comments)
    return mark is not None and mark["misc"] not in (None, _hash(notes(sentence))[:8])


def _hash(cells: Iterable[Cell]) -> str:
    """Return a hash of cells in which their order does not count."""
    text = "\n".join(sorted(map(str, cells)))
    return f"{fingerprint(text):016x}"


def _labels(sentence: Sentence) -> list[str]:
    return [*sentence.lemmas, *sentence.upos, *sentence.xpos, *sentence.feats, *sentence.deprels]


def _is_annotated(sentence: Sentence) -> bool:
    has_labels = any(label != BLANK for label in _labels(sentence))
    return has_labels or any(head is not None for head in sentence.heads)
