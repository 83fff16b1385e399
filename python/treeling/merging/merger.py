"""This module merges batches into a corpus, and records all that a person should look at."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from treeling import corpus
from treeling.corpus import Sentence, visible_length
from treeling.corpus.cells import Cell, count_heads, filled_cells
from treeling.corpus.drafts import (
    annotation_hash,
    descends_from,
    has_human_work,
    human_part,
    is_draft,
)
from treeling.merging.placing import CorpusText, Span, letters
from treeling.merging.versions import (
    Version,
    cleaned,
    completed,
    missing_cells,
    with_comment,
    with_headings,
    with_model_cells,
)

__all__ = ["Merger", "Problem"]

Kind: TypeAlias = Literal[
    "conflict", "changed text", "split or joined", "duplicate id", "unknown id"
]
SHOWN_CELLS = 8
_ID_OF_PLAIN_TEXT = re.compile(r"\d+-[0-9a-f]{8}")


class Problem(NamedTuple):
    """A problem is something about a merged sentence that a person should look at."""

    kind: Kind
    file: str
    line: int
    sent_id: str | None
    detail: str

    def __str__(self) -> str:
        name = f" (sentence {self.sent_id})" if self.sent_id else ""
        return f"{self.file}, line {self.line}{name}: {self.kind}: {self.detail}"


class Merger:
    """A merger takes batches in turn, and then yields the corpus with their sentences in it.

    If it `replaces_corpus`, whatever gives way in the corpus is kept in a comment.
    """

    def __init__(self, name: str, sentences: Sequence[Sentence], *, replaces_corpus: bool) -> None:
        self.name, self.corpus = name, CorpusText(sentences)
        self.replaces_corpus = replaces_corpus
        self.problems: list[Problem] = []
        self.n_corrected = self.n_drafts = 0
        self._placed: dict[Span, list[Version]] = {}
        self._unplaced: dict[tuple[str | None, str], list[Version]] = {}
        for first, *others in self.corpus.by_id.values():
            for index in others:
                detail = f"line {sentences[first].line} has it too. Rename one."
                self._report("duplicate id", self._own(index), detail)

    def add(self, name: str, batch: Sequence[Sentence]) -> None:
        """Find the place of each sentence of a batch."""
        lines: dict[str, int] = {}
        for sentence, span in zip(batch, self.corpus.place(batch), strict=True):
            version, sent_id = Version(name, sentence), sentence.sent_id
            if sent_id and lines.setdefault(sent_id, sentence.line) != sentence.line:
                self._report("duplicate id", version, f"line {lines[sent_id]} has it too.")
            if not is_draft(sentence):
                self.n_corrected += 1
            elif annotation_hash(human_part(sentence)) != annotation_hash(sentence):
                self.n_drafts += 1
            if span is None:
                self._add_unplaced(version)
            elif not is_draft(sentence) or has_human_work(sentence):
                self._placed.setdefault(span, []).append(version)
                self._report_changes(version, span)

    def sentences(self) -> Iterator[Sentence]:
        """Yield the merged corpus, and then the sentences that have no place in it."""
        spans: dict[int, list[Span]] = {}
        for span in sorted(self._placed):
            for index in self.corpus.touched(span):
                spans.setdefault(index, []).append(span)
        pieces: dict[Span, Sentence] = {}
        for index, sentence in enumerate(self.corpus.sentences):
            if index not in spans:
                pieces[self.corpus.span(index)] = cleaned(sentence)
            else:
                self._merge_into(pieces, index, spans[index])
        yield from (pieces[span] for span in sorted(pieces))
        for versions in self._unplaced.values():
            yield with_model_cells(self._combined(versions), versions[-1].sentence)

    def _add_unplaced(self, version: Version) -> None:
        sentence = version.sentence
        self._unplaced.setdefault((sentence.sent_id, letters(sentence)), []).append(version)
        if sentence.sent_id in self.corpus.by_id:
            detail = f"{self.name} has another sentence with this ID. This one is put at the end."
            self._report("changed text", version, detail)
        else:
            detail = f"{self.name} has neither its ID nor its text. It is put at the end."
            self._report("unknown id", version, detail)

    def _report_changes(self, version: Version, span: Span) -> None:
        index = self.corpus.touched(span)[0]
        original, sentence = self.corpus.sentences[index], version.sentence
        place = f"{self.name}, line {original.line}"
        if span != self.corpus.span(index):
            self._report("split or joined", version, f"its text is cut otherwise in {place}.")
        elif letters(sentence) != letters(original):
            self._report("changed text", version, f"it replaces “{_text(original)}” of {place}.")
        elif not _have_same_id(sentence, original):
            self._report("unknown id", version, f"it replaces {place}, which has the same text.")

    def _merge_into(self, pieces: dict[Span, Sentence], index: int, spans: list[Span]) -> None:
        """Add the sentences that stand for one of the corpus's, under their spans."""
        own, whole = self._own(index), self.corpus.span(index)
        for span in spans:
            if span not in pieces:
                pieces[span] = self._combined(self._placed[span], own if span == whole else None)
        gaps, reached = [], whole.start
        for span in spans:
            if span.start > reached:
                gaps.append(Span(reached, span.start))
            elif span.start < reached and span != spans[0]:
                detail = "another batch cuts its text otherwise, and both are kept. Delete one."
                self._report("conflict", self._placed[span][-1], detail)
            reached = max(reached, span.end)
        if reached < whole.end:
            gaps.append(Span(reached, whole.end))
        if whole in spans:
            return
        if gaps and has_human_work(own.sentence):
            pieces[whole] = cleaned(own.sentence)
            detail = "a batch has only a part of it, and both are kept. Delete that part here."
            self._report("conflict", own, detail)
            return
        for gap in gaps:
            pieces[gap] = _remainder(own.sentence, gap.start - whole.start, gap.end - whole.start)
        if not any(descends_from(self._placed[s][-1].sentence, own.sentence) for s in spans):
            # The words have other numbers now, so only their values can be compared.
            lost = missing_cells(own.work, [pieces[span] for span in spans], by_row=False)
            pieces[spans[0]] = self._note_loss(pieces[spans[0]], own, _without_layout(lost))

    def _combined(self, versions: list[Version], own: Version | None = None) -> Sentence:
        """Return one sentence for the batches' versions and the corpus's own.

        A later batch wins over an earlier one, and both over the corpus. A draft's notes and given
        cells come last, since they may be mere copies of what has been corrected since, unless a
        person has given the draft more of a tree than the corpus has.
        """
        if own:
            unchanged = set(filled_cells(own.work))
            versions = [each for each in versions if set(filled_cells(each.work)) != unchanged]
            if not versions:
                return cleaned(own.sentence)
        corrected = [each for each in reversed(versions) if not is_draft(each.sentence)]
        ranked = [*corrected, *(each for each in reversed(versions) if is_draft(each.sentence))]
        if own and not descends_from(ranked[0].sentence, own.sentence):
            is_further = count_heads(ranked[0].work) > count_heads(own.work)
            ranked.insert(len(corrected) or int(is_further), own)
        result = ranked[0].work
        for version in ranked[1:]:
            result = completed(result, version.work)
        for version in ranked[1:]:
            lost = missing_cells(version.work, [result])
            if version is own or is_draft(version.sentence):
                lost = _without_layout(lost)
            result = self._note_loss(result, version, lost)
        if own is None:
            return result
        if self.replaces_corpus and letters(result) != letters(own.sentence):
            result = with_comment(result, f"conflict = the text was {_text(own.sentence)}")
        result = with_headings(result, own.sentence)
        return result if corrected else with_model_cells(result, own.sentence)

    def _note_loss(self, result: Sentence, loser: Version, lost: list[Cell]) -> Sentence:
        """Report the cells that gave way, and return the result with a comment that keeps them."""
        if not lost:
            return result
        shown = "; ".join(map(str, lost[:SHOWN_CELLS]))
        if len(lost) > SHOWN_CELLS:
            shown += f"; and {len(lost) - SHOWN_CELLS} more"
        detail = f"these cells give way to another version: {shown}."
        if loser.file == self.name and not self.replaces_corpus:
            self._report("conflict", loser, detail)
            return result
        self._report("conflict", loser, f"{detail} A `# conflict` comment keeps them.")
        cells = "; ".join(map(str, lost))
        return with_comment(result, f"conflict = {Path(loser.file).name} had {cells}")

    def _own(self, index: int) -> Version:
        return Version(self.name, self.corpus.sentences[index])

    def _report(self, kind: Kind, version: Version, detail: str) -> None:
        sentence = version.sentence
        self.problems.append(Problem(kind, version.file, sentence.line, sentence.sent_id, detail))


def _have_same_id(first: Sentence, second: Sentence) -> bool:
    """Return whether two IDs agree. Those of plain text may differ by how it was cut."""
    ids = {first.sent_id or "", second.sent_id or ""}
    return len(ids) == 1 or all(map(_ID_OF_PLAIN_TEXT.fullmatch, ids))


def _without_layout(cells: list[Cell]) -> list[Cell]:
    return [cell for cell in cells if not cell.is_layout]


def _text(sentence: Sentence) -> str:
    """Return the text that the sentence's tokens make."""
    spaced = (form if "SpaceAfter=No" in misc else f"{form} " for form, _, misc in sentence.tokens)
    return "".join(spaced).strip()


def _remainder(sentence: Sentence, start: int, end: int) -> Sentence:
    """Return an unannotated sentence of the text between two offsets in visible characters."""
    kept, offset = [], 0
    for character in _text(sentence):
        if start <= offset < end:
            kept.append(character)
        offset += visible_length(character)
    text = "".join(kept).strip()
    [rest, *more] = corpus.from_text(text, "lines", quiet=True)
    if more:  # it has too many words for a sentence of plain text
        return corpus.from_words(text.split(), str(rest.sent_id))
    return rest
