"""This module tells a model's output from a person's annotation.

A sentence that a model has annotated has the comment `# draft = HASH`, where HASH is a hash of its
columns FORM to DEPREL. Any correction there makes the hash wrong, and the sentence a person's.
If the model only added to a person's annotation, `from HASH` follows, with the hash of that.

The line ends in `misc HASH`, a hash of DEPS and MISC. An edit there, such as a gloss, leaves the
sentence a draft, since its tree is unchecked, but it is a person's work that must not be lost.
"""

import re
import unicodedata

from treeling._util.hashes import fingerprint
from treeling.corpus import BLANK, Sentence
from treeling.corpus.confidence import is_confidence_item

__all__ = [
    "ARTIFICIAL",
    "HOW_TO_CHECK",
    "annotation_hash",
    "edited_misc_hash",
    "human_annotation_hash",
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
    r"(?: misc (?P<misc>[0-9a-f]{8}))?[ \t\r]*\n",
    re.MULTILINE,
)
_DEPS_AND_MISC = re.compile(r"^([\d.-]+)\t.*\t([^\t\n]*)\t([^\t\n]*)$", re.MULTILINE)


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


def human_annotation_hash(sentence: Sentence) -> str | None:
    """Return the hash of the annotation that may be a person's, or None if there is none."""
    if mark := _valid_mark(sentence):
        return mark["given"]
    is_annotated = (
        any(label != BLANK for label in _labels(sentence))
        or any(head is not None for head in sentence.heads)
        or any("Gloss=" in cell for cell in sentence.misc)
    )
    return annotation_hash(sentence) if is_annotated else None


def edited_misc_hash(sentence: Sentence) -> str | None:
    """Return a hash of DEPS and MISC if they were edited after a model marked the sentence."""
    return _misc_hash(sentence) if _outdated_misc_hash(sentence) else None


def with_draft_mark(sentence: Sentence, given: Sentence | None = None) -> Sentence:
    """Return the sentence marked as a draft. `given` has the cells that the model took over."""
    mark = f"# draft = {annotation_hash(sentence)}"
    if given is not None and (human := human_annotation_hash(given)):
        mark += f" from {human}"
    # An edited sentence keeps its outdated hash, so that the edit still shows after a new parse.
    outdated = _outdated_misc_hash(sentence if given is None else given)
    mark += f" misc {outdated or _misc_hash(sentence)}"
    return sentence.annotated(comments=f"{_MARK.sub('', sentence.comments)}{mark}\n")


def without_draft_mark(sentence: Sentence) -> Sentence:
    """Return the sentence without its `# draft` line."""
    return sentence.annotated(comments=_MARK.sub("", sentence.comments))


def with_mark_of(original: Sentence, converted: Sentence) -> Sentence:
    """Return a converted sentence, such as a romanised one, as a draft if the original is one."""
    return with_draft_mark(converted, original) if _valid_mark(original) else converted


def _valid_mark(sentence: Sentence) -> re.Match[str] | None:
    mark = _MARK.search(sentence.comments)
    return mark if mark and mark["own"] == annotation_hash(sentence) else None


def _outdated_misc_hash(sentence: Sentence) -> str | None:
    mark = _MARK.search(sentence.comments)
    if mark and mark["misc"] not in (None, _misc_hash(sentence)):
        return mark["misc"]
    return None


def _misc_hash(sentence: Sentence) -> str:
    """Hash DEPS and MISC, in ranges and empty nodes too. Confidence and order do not count."""
    items = []
    for row_id, deps, misc in _DEPS_AND_MISC.findall(str(sentence)):
        for item in f"{deps}|{misc}".split("|"):
            if item != BLANK and not is_confidence_item(item):
                items.append(f"{row_id}\t{item}")
    text = unicodedata.normalize("NFC", "\n".join(sorted(items)))
    return f"{fingerprint(text):016x}"[:8]


def _labels(sentence: Sentence) -> list[str]:
    return [*sentence.lemmas, *sentence.upos, *sentence.xpos, *sentence.feats, *sentence.deprels]
