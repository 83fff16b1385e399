"""This module proposes lemmas for a word, each with the evidence for it."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from math import log
from typing import NamedTuple

from treeling.lemmatizer.edit_model import EditEvidence, EditModel
from treeling.lemmatizer.edits import Edit, common_stem, inner_edits
from treeling.lemmatizer.orthography import Orthography, Spelling
from treeling.lemmatizer.spelling import Speller, SpellingEvidence, case_of

MIN_STEM_LETTERS = 2
MAX_LEMMAS_PER_KEY = 3


class Inflection(NamedTuple):
    """An inflection is a form with its lemma. A dictionary's headword has a frequency of 0."""

    form: str
    upos: str
    gloss: str  # its lexical part, or ""
    lemma: str
    frequency: int
    stem: str = ""  # as the word's own segmentation has it


class StemEvidence(NamedTuple):
    """This is what speaks for the stem that two edits leave."""

    is_edited: float = 0  # 1 for all such candidates, and 0 for known lemmas that no edit reaches
    together: float = 0  # the log count of words that took both edits
    shortness: float = 0
    n_removed: float = 0
    is_whole: float = 0


class LemmaEvidence(NamedTuple):
    """This is what speaks for a lemma, however it was found."""

    first_letters: float  # the log probability of each of these five, among the lemmas of the UPOS
    last_letter: float
    last_two: float
    last_three: float
    length: float
    is_known: float = 0
    has_tag: float = 0
    n_forms: float = 0  # in logs
    shortness: float = 0
    has_form: float = 0  # whether it was the lemma of this form, whatever its marks
    has_exact_form: float = 0
    has_gloss: float = 0
    has_other_gloss: float = 0


class OverlapEvidence(NamedTuple):
    """This is what speaks for a known lemma that has a stem inside the word."""

    overlaps: float = 0
    size: float = 0  # in logs
    has_prefix: float = 0
    has_new_prefix: float = 0
    has_new_suffix: float = 0
    # These count only where no edit reaches the lemma.
    size_alone: float = 0
    share_of_lemma: float = 0
    needs_capital: float = 0


_NO_EDITS = (*[0.0] * 2 * len(EditEvidence._fields), *StemEvidence(), *SpellingEvidence())
FEATURES = tuple(
    f"{group}.{name}"
    for group, names in {
        "start": EditEvidence._fields,
        "end": EditEvidence._fields,
        "stem": StemEvidence._fields,
        "spelling": SpellingEvidence._fields,
        "lemma": LemmaEvidence._fields,
        "overlap": OverlapEvidence._fields,
    }.items()
    for name in names
)

Features = tuple[float, ...]  # in the order of FEATURES


class _Known(NamedTuple):
    bare: str
    tags: Counter[str]
    forms: set[str]
    glosses: set[str]


class CandidateGenerator:
    """This generator edits both ends of a word, and looks for known lemmas that resemble it."""

    def __init__(self, inflections: Sequence[Inflection]) -> None:
        annotated = [(word.form, word.lemma) for word in inflections if word.frequency]
        self._orthography = Orthography(annotated)
        self._speller = Speller(self._orthography)
        self._starts, self._ends = EditModel(), EditModel()
        self._pairs = Counter[tuple[Edit, Edit]]()
        self._known: dict[str, _Known] = {}
        self._n_lemmas, self._traits = Counter[str](), Counter[tuple[str, object]]()  # by UPOS
        self._by_form, self._by_bare, self._by_stem, self._by_gloss = (
            defaultdict[str, Counter[str]](Counter) for _ in range(4)
        )
        for word in inflections:
            form, lemma = map(self._orthography.spell, (word.form, word.lemma))
            in_form, in_lemma, size = common_stem(form.bare, lemma.bare)
            self._index(word, form.bare, lemma.bare, lemma.bare[in_lemma : in_lemma + size])
            is_suppletive = 3 * size < min(len(form.bare), len(lemma.bare))
            if word.frequency and not is_suppletive:
                self._count_edits(word, form, lemma, (in_form, in_lemma, size))

    def _index(self, word: Inflection, form: str, lemma: str, stem: str) -> None:
        if word.lemma not in self._known:
            self._known[word.lemma] = _Known(lemma, Counter(), set(), set())
            self._n_lemmas[word.upos] += 1
            self._traits.update((word.upos, trait) for trait in _traits(lemma))
        known = self._known[word.lemma]
        known.tags[word.upos] += 1
        known.forms.add(self._orthography.lower(word.form))
        self._by_form[form][word.lemma] += word.frequency
        self._by_bare[lemma][word.lemma] += word.frequency
        if word.gloss:
            known.glosses.add(word.gloss)
            self._by_gloss[word.gloss][word.lemma] += 1
        for key in dict.fromkeys([stem, lemma, lemma[:-1], form]):
            self._by_stem[key][word.lemma] += 1

    def _count_edits(
        self, word: Inflection, form: Spelling, lemma: Spelling, stem: tuple[int, int, int]
    ) -> None:
        in_form, in_lemma, size = stem
        form_end, lemma_end = in_form + size, in_lemma + size
        starts = [Edit(form.bare[:in_form], "".join(lemma.marked[:in_lemma]))]
        starts += inner_edits(form.bare[:form_end], lemma.bare[:lemma_end])
        ends = [Edit(form.bare[form_end:][::-1], "".join(lemma.marked[lemma_end:]))]
        ends += inner_edits(form.bare[in_form:][::-1], lemma.bare[in_lemma:][::-1])
        self._starts.add(form.bare, word.upos, starts)
        self._ends.add(form.bare[::-1], word.upos, ends)
        self._pairs.update((start, end) for start in starts for end in ends)
        self._speller.add_case(word.form, word.lemma, word.upos)
        marked = "".join(form.marked[in_form:form_end]), "".join(lemma.marked[in_lemma:lemma_end])
        self._speller.add_marks(form.bare[in_form:form_end], *marked, word.upos)

    def candidates(self, form: str, upos: str, gloss: str) -> Iterator[tuple[str, Features]]:
        """Yield possible lemmas with their features, once for each way to reach them."""
        spelling = self._orthography.spell(form)
        word, lowered = spelling.bare, self._orthography.lower(form)
        ways: dict[str, list[Features]] = defaultdict(list)
        bare_lemmas = {}
        for lemma, bare, features in self._edited(form, upos, spelling):
            ways[lemma].append(features)
            bare_lemmas[lemma] = bare
        spans = self._stem_spans(word)
        n_lemmas = self._n_lemmas[upos] + 1
        of_form = self._by_form.get(word, ())
        for lemma in dict.fromkeys([*ways, *spans, *of_form, *_best(self._by_gloss.get(gloss))]):
            known = self._known.get(lemma)
            bare = known.bare if known else bare_lemmas[lemma]
            counts = (self._traits.get((upos, trait), 0) for trait in _traits(bare))
            evidence = LemmaEvidence(*(log((count + 0.5) / n_lemmas) for count in counts))
            if known:
                evidence = evidence._replace(
                    is_known=True,
                    has_tag=upos in known.tags,
                    n_forms=log(known.tags.total()),
                    shortness=1 / len(bare),
                    has_form=lemma in of_form,
                    has_exact_form=lowered in known.forms,
                    has_gloss=gloss in known.glosses,
                    has_other_gloss=bool(gloss and known.glosses) and gloss not in known.glosses,
                )
            overlap = OverlapEvidence()
            if lemma in spans:
                start, end = spans[lemma]
                is_alone = lemma not in ways
                overlap = OverlapEvidence(
                    overlaps=True,
                    size=log(end - start),
                    has_prefix=start > 0,
                    has_new_prefix=not self._starts.knows(word[:start]),
                    has_new_suffix=not self._ends.knows(word[end:][::-1]),
                    size_alone=is_alone * log(end - start),
                    share_of_lemma=is_alone * min(1, (end - start) / len(bare)),
                    needs_capital=is_alone and case_of(form) == "lower" != case_of(lemma),
                )
            for features in ways.get(lemma, [_NO_EDITS]):
                yield lemma, features + evidence + overlap

    def _edited(
        self, form: str, upos: str, spelling: Spelling
    ) -> Iterator[tuple[str, str, Features]]:
        """Yield each lemma that two edits give, its bare spelling, and the features so far."""
        word = spelling.bare
        ends = self._ends.likely(word[::-1], upos)
        for start, start_evidence in self._starts.likely(word, upos):
            rest = start.stem(word)[::-1]
            if start.old and unicodedata.combining(rest[-1]):
                continue  # the prefix would leave its mark behind
            for end, end_evidence in ends:
                if not (stem := end.stem(rest)[::-1]):
                    continue
                bare = start.new + stem + end.new
                features: Features = start_evidence + end_evidence
                features += StemEvidence(
                    is_edited=True,
                    together=log(1 + self._pairs[start, end]),
                    shortness=(stem != word) / len(stem),
                    n_removed=min(len(word) - len(stem), 5),
                    is_whole=bare == word,
                )
                marked = start.new + spelling.with_marks(stem) + end.new
                spellings = dict(self._speller.spellings(form, upos, bare, marked))
                if bare != stem:
                    bare = self._orthography.spell(bare).bare
                for lemma in _best(self._by_bare.get(bare)):
                    spellings.setdefault(lemma, SpellingEvidence(is_known_otherwise=True))
                for lemma, evidence in spellings.items():
                    yield lemma, bare, features + evidence

    def _stem_spans(self, word: str) -> dict[str, tuple[int, int]]:
        """Return the known lemmas that have a stem in the word, with the longest one's place."""
        spans: dict[str, tuple[int, int]] = {}
        for size in range(max(MIN_STEM_LETTERS, (len(word) + 3) // 4), len(word) + 1):
            for start in range(len(word) - size + 1):
                if lemmas := self._by_stem.get(word[start : start + size]):
                    spans.update(dict.fromkeys(_best(lemmas), (start, start + size)))
        return spans


def _best(lemmas: Counter[str] | None) -> Iterable[str]:
    if lemmas and len(lemmas) > MAX_LEMMAS_PER_KEY:
        return [lemma for lemma, _ in lemmas.most_common(MAX_LEMMAS_PER_KEY)]
    return lemmas or ()


def _traits(lemma: str) -> Iterator[tuple[int, str | int]]:
    """Yield a lemma's first letters, its last letters and its length, each with its number."""
    padded = f"  {lemma}"
    return enumerate((lemma[:2], lemma[-1:], padded[-2:], padded[-3:], len(lemma)))
