"""This module counts which edits the annotated words take, by their first letters and UPOS."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import islice
from math import inf, log
from typing import NamedTuple

from treeling.lemmatizer.affix_model import MIN_LOG_ODDS, AffixModel
from treeling.lemmatizer.edits import UNCHANGED, Edit

MAX_CONTEXT = 5  # letters
MAX_EDITS = 4
MAX_NEW_EDITS = 2
MIN_NEW_LOG_ODDS = -2
MIN_PROBABILITY = 0.02


class EditEvidence(NamedTuple):
    """This is what speaks for an edit at one end of a word."""

    with_tag: float = 0  # its log probability among words of the same UPOS
    without_tag: float = 0
    context: float = 0  # how many letters beyond its affix the word shares with one that took it
    removes: float = 0  # whether it removes anything
    adds: float = 0
    is_inner: float = 0  # whether it removes an infix or a repetition
    is_new: float = 0  # whether no annotated word took it
    letters: float = 0  # the log odds that its letters make an affix


class EditModel:
    """This model backs off from longer contexts to shorter ones, as Witten and Bell's does."""

    def __init__(self) -> None:
        self._counts: dict[tuple[str | None, str], dict[Edit, int]] = defaultdict(dict)
        self._totals = Counter[tuple[str | None, str]]()
        self._by_affix: dict[str, dict[Edit, None]] = {"": {UNCHANGED: None}}
        self._affixes = AffixModel()
        self._beginnings: set[str] = set()  # of the contexts and the affixes
        self._ranked: dict[tuple[str, str], list[tuple[Edit, EditEvidence]]] = {}

    def add(self, word: str, upos: str, edits: Sequence[Edit]) -> None:
        """Count one word, with each of the edits that explain it."""
        self._affixes.add(word, upos, edits[-1])
        for edit in edits:
            self._by_affix.setdefault(edit.old, {})[edit] = None
        longest = max(MAX_CONTEXT, *(len(edit.old) for edit in edits))
        for size in range(min(len(word), longest) + 1):
            self._beginnings.add(word[:size])
            for context in ((upos, word[:size]), (None, word[:size])):
                self._totals[context] += 1
                counts = self._counts[context]
                for edit in edits:
                    counts[edit] = counts.get(edit, 0) + 1

    def knows(self, affix: str) -> bool:
        """Return whether some edit removes this affix."""
        return affix in self._by_affix

    def likely(self, word: str, upos: str) -> list[tuple[Edit, EditEvidence]]:
        """Return the likeliest edits that fit a word, and new ones whose letters suit an affix."""
        size = 0
        while size < len(word) and word[: size + 1] in self._beginnings:
            size += 1
        key = (word[:size], upos)
        if key not in self._ranked:
            self._ranked[key] = self._rank(*key)
        odds = dict(enumerate(self._affixes.cuts(word, upos)))
        fitting = (pair for pair in self._ranked[key] if pair[0].stem(word))
        likely = []
        for edit, evidence in islice(fitting, MAX_EDITS):
            letters = max(odds.get(len(edit.old), -inf), MIN_LOG_ODDS)
            likely.append((edit, evidence._replace(letters=letters)))
        taken = {0, *(len(edit.old) for edit, _ in likely)}
        cuts = [cut for cut in odds if cut not in taken and odds[cut] > MIN_NEW_LOG_ODDS]
        for cut in sorted(cuts, key=odds.__getitem__, reverse=True)[:MAX_NEW_EDITS]:
            edit = Edit(word[:cut], self._affixes.replacement(word[:cut], upos))
            evidence = EditEvidence(removes=1, adds=bool(edit.new), is_new=1, letters=odds[cut])
            likely.append((edit, evidence))
        return likely

    def _rank(self, beginning: str, upos: str) -> list[tuple[Edit, EditEvidence]]:
        contexts = [beginning[:size] for size in range(len(beginning) + 1)]
        edits = [edit for affix in contexts for edit in self._by_affix.get(affix, ())]
        tagged, untagged = (self._probabilities(edits, contexts, tag) for tag in (upos, None))
        ranked = []
        for edit in sorted(edits, key=lambda edit: tagged[edit] + untagged[edit], reverse=True):
            is_inner = bool(edit.infix or edit.repeated)
            if tagged[edit] + untagged[edit] > MIN_PROBABILITY or is_inner or edit == UNCHANGED:
                n_shared = sum(edit in self._counts.get((None, c), ()) for c in contexts[1:])
                evidence = EditEvidence(
                    with_tag=log(tagged[edit]),
                    without_tag=log(untagged[edit]),
                    context=n_shared - len(edit.old),
                    removes=bool(edit.old),
                    adds=bool(edit.new),
                    is_inner=is_inner,
                )
                ranked.append((edit, evidence))
        return ranked

    def _probabilities(
        self, edits: list[Edit], contexts: list[str], upos: str | None
    ) -> dict[Edit, float]:
        shares = dict.fromkeys(edits, 0.01) | {UNCHANGED: 0.1}
        for context in contexts[: MAX_CONTEXT + 1]:
            if counts := self._counts.get((upos, context)):
                prior = 1 + len(counts) / 2
                total = self._totals[upos, context] + prior
                shares = {e: (counts.get(e, 0) + prior * p) / total for e, p in shares.items()}
        fitting = sum(shares.values())
        return {edit: share / fitting for edit, share in shares.items()}
