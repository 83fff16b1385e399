"""This module compares each lemma with the ways in which other lemmas differ from their forms."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from treeling.auditing.evidence import Evidence, Place, Rival
from treeling.auditing.patterns import folded
from treeling.auditing.spelling import MAX_LETTERS, MAX_REPEATS, Inventory, are_near
from treeling.corpus import BLANK, Sentence

__all__ = ["add_odd_lemmas"]

MAX_ADDITIONS = 30  # that are tried in place of one ending


class Edit(NamedTuple):
    """An edit turns a form into its lemma, by replacing the form's ending."""

    ending: str
    addition: str

    @classmethod
    def between(cls, form: str, lemma: str) -> "Edit":
        """Return the edit that keeps the most of the form."""
        pairs = enumerate(zip(form, lemma, strict=False))
        kept = next((at for at, (a, b) in pairs if a != b), min(len(form), len(lemma)))
        return cls(form[kept:], lemma[kept:])


def add_odd_lemmas(sentences: Sequence[Sentence], evidence: defaultdict[Place, Evidence]) -> None:
    """Add how unusual each lemma's letters are, and the way in which it differs from its form."""
    words = [*_lemmatized_words(sentences)]
    pairs = sorted({(form, lemma) for _, form, lemma in words})
    edits = Counter(Edit.between(form, lemma) for form, lemma in pairs)
    n_added = Counter(edit.addition for edit in edits.elements())
    additions = defaultdict(list)
    for edit, _ in edits.most_common():
        additions[edit.ending].append(edit.addition)
    lemmas = Inventory(lemma for _, _, lemma in words)
    in_forms = {gram for form, _ in pairs for gram in _trigrams(form)}
    in_lemmas = Counter(gram for lemma in lemmas.counts for gram in _trigrams(lemma))
    share_of_copies = edits[Edit("", "")] / max(len(pairs), 1)
    for place, form, lemma in words:
        own, edit = evidence[place], Edit.between(form, lemma)
        if lemma == form:
            own.add("is the form", 1)
            continue
        own.add("share of copies", share_of_copies)
        own.add("uses", math.log(lemmas.counts[lemma]))
        own.add("edit", math.log(edits[edit]))
        own.add("addition", math.log(n_added[edit.addition]))
        own.add("letters shared", len({*lemma} & {*form}) / max(len({*lemma}), 1))
        own.add("is inside the form", lemma in form)
        new = [gram for gram in _trigrams(lemma) if gram not in in_forms and in_lemmas[gram] == 1]
        own.add("new trigrams", min(len(new), 3))
        if lemmas.counts[lemma] > MAX_REPEATS:
            continue
        if nearest := lemmas.nearest(lemma):
            gain = _n_shared_trigrams(form, nearest) - _n_shared_trigrams(form, lemma)
            own.add("near-copy is more like the form", max(-2, min(gain, 2)))
        # The lemmas that the form would have if it inflected as other words do.
        regular = [
            (edits[Edit(form[at:], addition)], other)
            for at in range(1, len(form) + 1)
            for addition in additions.get(form[at:], [])[:MAX_ADDITIONS]
            if (other := form[:at] + addition) != lemma and are_near(other, lemma)
        ]
        count, other = max(regular, default=(0, ""))
        if count >= edits[edit]:
            rival = Rival(other, "other words with this ending have such a lemma")
            own.add("near a regular lemma", math.log1p(count / edits[edit]), rival)
            own.add("near a regular lemma, and unique", edits[edit] == 1)


def _lemmatized_words(sentences: Sequence[Sentence]) -> Iterator[tuple[Place, str, str]]:
    for number, sentence in enumerate(sentences):
        pairs = zip(folded(sentence.forms), folded(sentence.lemmas), strict=True)
        for word, (form, lemma) in enumerate(pairs):
            if lemma != BLANK and max(len(form), len(lemma)) <= MAX_LETTERS:
                yield Place(number, word, "lemmas"), form, lemma


def _trigrams(word: str) -> set[str]:
    padded = f" {word} "
    return {padded[at : at + 3] for at in range(len(word))}


def _n_shared_trigrams(first: str, second: str) -> int:
    return len(_trigrams(first) & _trigrams(second))
