"""Telling machine output from a person's annotation.

A sentence that a model has annotated has the comment `# draft = HASH`, where HASH is a hash of its
columns FORM to DEPREL. Any correction there makes the hash wrong, and the sentence a person's.
If the model only added to a person's annotation, `from HASH` follows, with the hash of that.
"""

import re
import unicodedata

from treeling._util.hashes import fingerprint
from treeling.corpus import BLANK, Sentence

ARTIFICIAL = "# annotation = model-labelled by Treeling"
HOW_TO_CHECK = (
    "To mark a sentence as checked, correct it, or delete its `# draft` line "
    "(and the `# annotation` line, if `augment` wrote it)."
)
_MARK = re.compile(
    r"^#[ \t]*draft[ \t]*=[ \t]*(?P<own>[0-9a-f]{16})(?: from (?P<given>[0-9a-f]{16}))?[ \t\r]*\n",
    re.MULTILINE,
)


def annotation_hash(sentence: Sentence) -> str:
    """A hash of the words and their annotation. Comments, DEPS and MISC do not count."""
    cells = [*sentence.forms, *_labels(sentence), str(sentence.heads)]
    text = unicodedata.normalize("NFC", "\t".join(cells))
    return f"{fingerprint(text):016x}"


def is_draft(sentence: Sentence) -> bool:
    """Whether a model wrote some or all of the annotation, and nobody has changed it since.

    A sentence of `augment` that has no hash counts too, since it says that it is model-labelled.
    """
    if _MARK.search(sentence.comments):
        return _valid_mark(sentence) is not None
    return ARTIFICIAL in sentence.comments


def human_annotation_hash(sentence: Sentence) -> str | None:
    """The hash of the part that may be a person's work, or None if there is no such part."""
    if mark := _valid_mark(sentence):
        return mark["given"]
    is_annotated = (
        any(label != BLANK for label in _labels(sentence))
        or any(head is not None for head in sentence.heads)
        or any("Gloss=" in cell for cell in sentence.misc)
    )
    return annotation_hash(sentence) if is_annotated else None


def with_draft_mark(sentence: Sentence, given: Sentence | None = None) -> Sentence:
    """The sentence marked as a draft. `given` has the cells that the model took over unchanged."""
    mark = f"# draft = {annotation_hash(sentence)}"
    if given is not None and (human := human_annotation_hash(given)):
        mark += f" from {human}"
    return sentence.annotated(comments=f"{_MARK.sub('', sentence.comments)}{mark}\n")


def without_draft_mark(sentence: Sentence) -> Sentence:
    """The sentence without its `# draft` line."""
    return sentence.annotated(comments=_MARK.sub("", sentence.comments))


def with_mark_of(original: Sentence, converted: Sentence) -> Sentence:
    """The converted sentence, such as a romanised one, still a draft if the original is one."""
    return with_draft_mark(converted, original) if _valid_mark(original) else converted


def _valid_mark(sentence: Sentence) -> re.Match[str] | None:
    mark = _MARK.search(sentence.comments)
    return mark if mark and mark["own"] == annotation_hash(sentence) else None


def _labels(sentence: Sentence) -> list[str]:
    return [*sentence.lemmas, *sentence.upos, *sentence.xpos, *sentence.feats, *sentence.deprels]
