"""This module reads treebanks for an audit, in which a cell unfit for training is a finding."""

from collections.abc import Sequence
from typing import Any

from treeling import corpus
from treeling._util.files import StrPath, display_name
from treeling.auditing.evidence import NO_GUESS, Place, Rival
from treeling.auditing.ranking import Finding
from treeling.auditing.spelling import Inventory
from treeling.corpus import BLANK, COLUMN_NAMES, Labels, Sentence
from treeling.errors import InputError

__all__ = ["fault_findings", "read_with_faults", "without_faults"]

# More faults than these are no slips, but another scheme or a damaged file.
TOLERATED_FAULTS = 10
TOLERATED_SHARE = 0.05
_COLUMNS: dict[str, Any] = {name: column for column, name in COLUMN_NAMES.items()}


def read_with_faults(path: StrPath, labels: Labels, *, lenient: bool) -> list[Sentence]:
    """Return a file's sentences, or refuse it as `train` does if it has more than slips."""
    sentences = list(corpus.read(path, lenient=lenient))
    faults = [fault for sentence in sentences for fault in sentence.faulty_cells(labels)]
    n_words = sum(map(len, sentences))
    if len(faults) > min(TOLERATED_FAULTS + TOLERATED_SHARE * n_words, n_words / 3):
        raise InputError(
            f"{display_name(path)}: has {len(faults):,} invalid cells in {n_words:,} words, too "
            f"many for slips. The first: {faults[0][2]} To audit labels other than UD's, add "
            "--labels own."
        )
    for sentence in sentences:
        if len(sentence) > corpus.MAX_WORDS or not all(map(str.strip, sentence.forms)):
            problem = without_faults(sentence, "ud").training_problems()[0]
            raise InputError(f"{display_name(path)}, {problem}")
    return sentences


def without_faults(sentence: Sentence, labels: Labels) -> Sentence:
    """Return the sentence with each cell blank that is unfit for training."""
    while faults := sentence.faulty_cells(labels):
        word, name, _ = faults[0]
        # The relation `root` says what the head is, so it goes with the head.
        for column in ("heads", "deprels") if name == "HEAD" else (_COLUMNS[name],):
            cells = getattr(sentence, column)
            cells[word] = None if column == "heads" else BLANK
            sentence = sentence.annotated(**{column: cells}, keep_graph=True)
    return sentence


def fault_findings(sentences: Sequence[Sentence], labels: Labels) -> list[Finding]:
    """Return a finding for each cell that is unfit for training, with the nearest valid value."""
    valid = [without_faults(sentence, labels) for sentence in sentences]
    inventories: dict[str, Inventory] = {}
    findings: dict[Place, Finding] = {}
    for number, sentence in enumerate(sentences):
        for word, name, message in sentence.faulty_cells(labels):
            column = _COLUMNS[name]
            if column not in inventories:
                cells = (cell for each in valid for cell in getattr(each, column))
                inventories[column] = Inventory(() if column == "heads" else cells)
            nearest = inventories[column].nearest(str(getattr(sentence, column)[word]))
            place, cause = Place(number, word, column), message.partition(". ")[0]
            findings[place] = Finding(place, 1.0, Rival(nearest or NO_GUESS, cause))
    return [*findings.values()]
