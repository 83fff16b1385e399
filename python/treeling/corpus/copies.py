"""This module keeps a sentence from counting twice when several files hold it.

A project's folder soon has drafts, corrected batches and a merged treebank side by side.
"""

from collections.abc import Sequence
from itertools import chain

from treeling._util.files import StrPath, display_name
from treeling._util.progress import log
from treeling.corpus import BLANK, COLUMN_NAMES, Sentence
from treeling.corpus.cells import count_heads
from treeling.corpus.drafts import annotation_hash, human_annotation_hash, is_draft

__all__ = ["without_copies"]


def without_copies(
    paths: Sequence[StrPath], files: Sequence[list[Sentence]]
) -> list[list[Sentence]]:
    """Return each file's sentences, less superseded drafts and copies from an earlier file.

    A copy has the same ID, words and annotation. A warning tells of versions that disagree.
    """
    files = _without_superseded_drafts(files)
    if len(files) == 1:
        return files
    earlier: dict[tuple[str, int], list[tuple[StrPath, Sentence]]] = {}
    kept: list[list[Sentence]] = []
    disagreements = []
    for path, sentences in zip(paths, files, strict=True):
        kept.append([])
        for sentence in sentences:
            versions = earlier.get(_key(sentence), []) if sentence.sent_id else []
            if any(_is_copy(sentence, other) for _, other in versions):
                continue
            kept[-1].append(sentence)
            if rival := next((file for file, old in versions if _disagree(sentence, old)), None):
                disagreements.append((sentence.sent_id, display_name(rival), display_name(path)))
        for sentence in kept[-1]:
            earlier.setdefault(_key(sentence), []).append((path, sentence))
    _report_left_out(files, kept, "copies of sentences that an earlier file has")
    if disagreements:
        log.warning(
            "warning: %d sentence(s) are annotated differently in two files, and both versions "
            "are used. The first is %s, in %s and %s. If one file is outdated, leave it out.",
            len(disagreements),
            *disagreements[0],
        )
    return kept


def _without_superseded_drafts(files: Sequence[list[Sentence]]) -> list[list[Sentence]]:
    """Return each file's sentences, less the untouched drafts of words that a person has annotated.

    A draft stays if it has more of a tree than the person's sentence.
    """
    drafted = {tuple(each.forms) for each in chain(*files) if is_draft(each)}
    most_heads: dict[tuple[str, ...], int] = {}
    for sentence in chain(*files) if drafted else ():
        forms = tuple(sentence.forms)
        if forms in drafted and not is_draft(sentence) and human_annotation_hash(sentence):
            most_heads[forms] = max(most_heads.get(forms, 0), count_heads(sentence))

    def is_superseded(sentence: Sentence) -> bool:
        n_heads = most_heads.get(tuple(sentence.forms), -1) if most_heads else -1
        return n_heads >= 0 and n_heads >= count_heads(sentence) and is_draft(sentence)

    kept = [[each for each in file if not is_superseded(each)] for file in files]
    _report_left_out(files, kept, "untouched drafts of sentences that are annotated too")
    return kept


def _key(sentence: Sentence) -> tuple[str, int]:
    return sentence.sent_id or "", hash(tuple(sentence.forms))


def _is_copy(first: Sentence, second: Sentence) -> bool:
    """Return whether two sentences have the same annotation, and a person wrote the same of it."""
    return all(of(first) == of(second) for of in (annotation_hash, human_annotation_hash))


def _disagree(first: Sentence, second: Sentence) -> bool:
    """Return whether people have filled some cell of two versions differently."""
    if is_draft(first) or is_draft(second):
        return False
    columns = (zip(getattr(first, c), getattr(second, c), strict=True) for c in COLUMN_NAMES)
    return any(len({*pair} - {BLANK, None}) == 2 for pair in chain(*columns))


def _report_left_out(
    files: Sequence[list[Sentence]], kept: Sequence[list[Sentence]], what: str
) -> None:
    if n_left_out := sum(map(len, files)) - sum(map(len, kept)):
        log.info("Leaving out %d %s", n_left_out, what)
