"""This module weighs all the evidence about each cell, and lists the likeliest slips.

The weights are those of a logistic regression for each column, which `benches/audit.py --fit`
fits to planted slips.
"""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from importlib import resources
from typing import NamedTuple

from treeling.auditing.evidence import NO_GUESS, Evidence, Place, Rival
from treeling.auditing.lemmas import add_odd_lemmas
from treeling.auditing.patterns import add_patterns, feature_values
from treeling.auditing.spelling import add_misspellings
from treeling.corpus import BLANK, Sentence
from treeling.recipes.settings import Column
from treeling.rules import Rules

__all__ = ["BIAS", "THRESHOLD", "Finding", "Weights", "collect_evidence", "rank"]

Weights = Mapping[str, Mapping[str, float]]  # by column and feature
BIAS = "bias"
THRESHOLD = 0.03
MAX_LOGIT = 30
# Of a breach that is the only one of its rule. Many breaches of one rule are rather a convention.
BREACH_PROBABILITY = 0.9
_RELATED: tuple[Column, ...] = ("upos", "heads", "deprels")


class Finding(NamedTuple):
    """A finding is a cell that may be wrong, with the probability that it is."""

    place: Place
    probability: float
    rival: Rival


class _Breach(NamedTuple):
    places: list[Place]  # the cell that the rule names, and then the others that may be at fault
    rule: str
    message: str


def collect_evidence(sentences: Sequence[Sentence], rules: Rules) -> defaultdict[Place, Evidence]:
    """Return all the evidence that needs no model."""
    evidence: defaultdict[Place, Evidence] = defaultdict(Evidence)
    add_patterns(sentences, evidence)
    add_misspellings(sentences, evidence)
    add_odd_lemmas(sentences, evidence)
    breaches = [*_breaches(sentences, rules)]
    counts = Counter(breach.rule for breach in breaches)
    for places, rule, _ in breaches:
        rarity = counts[rule] ** -0.5
        for place in places:
            evidence[place].add("rule" if place.word == places[0].word else "rule nearby", rarity)
        evidence[places[0]].add("rule in this column", rarity)
    return evidence


def rank(
    sentences: Sequence[Sentence],
    evidence: Mapping[Place, Evidence],
    rules: Rules,
    weights: Weights | None = None,
) -> list[Finding]:
    """Return a finding for each cell that has evidence, the likeliest slip first."""
    weights = weights or json.loads((resources.files(__package__) / "weights.json").read_bytes())
    by_cell: dict[Place, tuple[float, Place]] = {}
    for place, own in evidence.items():
        logit = weights[place.column][BIAS] + sum(_shares(own, weights[place.column]).values())
        cell, scored = place._replace(feature=""), (math.exp(min(logit, MAX_LOGIT)), place)
        by_cell[cell] = max(by_cell.get(cell, scored), scored)
    # One slip makes the word's other cells look odd too, so they share one probability.
    totals: defaultdict[tuple[int, int], float] = defaultdict(lambda: 1)
    for cell, (odds, _) in by_cell.items():
        totals[cell.sentence, cell.word] += odds
    findings = {}
    for cell, (odds, place) in by_cell.items():
        rival = _rival(sentences, place, evidence[place], weights[place.column])
        findings[cell] = Finding(cell, odds / totals[cell.sentence, cell.word], rival)
    _blame_breaches([*_breaches(sentences, rules)], findings)
    return sorted(findings.values(), key=lambda finding: (-finding.probability, finding.place))


def _shares(evidence: Evidence, weights: Mapping[str, float]) -> dict[str, float]:
    return {name: weights.get(name, 0) * value for name, value in evidence.features.items()}


def _rival(
    sentences: Sequence[Sentence], place: Place, evidence: Evidence, weights: Mapping[str, float]
) -> Rival:
    """Return the best guess at the whole cell."""
    if not evidence.rivals:
        return Rival(NO_GUESS, f"{place.feature or 'it'} is unusual in this context")
    shares = _shares(evidence, weights)
    best = max(evidence.rivals, key=lambda name: (_precedence(name, place.column), shares[name]))
    rival = evidence.rivals[best]
    if place.column == "feats":
        return rival._replace(value=_with_pair(sentences, place, rival.value))
    return rival


def _blame_breaches(breaches: Sequence[_Breach], findings: dict[Place, Finding]) -> None:
    """Give each breach to its likeliest cause, which is then listed by default."""
    counts = Counter(breach.rule for breach in breaches)
    for places, rule, message in breaches:
        named = findings.get(places[0], Finding(places[0], 0, Rival(NO_GUESS, "")))
        others = (findings[place] for place in places if place in findings)
        suspected = (each for each in others if each.probability >= THRESHOLD)
        place, probability, rival = max(suspected, key=lambda each: each.probability, default=named)
        probability = max(probability, BREACH_PROBABILITY / counts[rule], THRESHOLD)
        findings[place] = Finding(place, probability, Rival(rival.value, message))


def _breaches(sentences: Sequence[Sentence], rules: Rules) -> Iterator[_Breach]:
    for number, sentence in enumerate(sentences):
        for word, column, rule, message, other in rules.violations(sentence):
            head = sentence.heads[word]
            words = [each for each in (word, other, head - 1 if head else None) if each is not None]
            related = (Place(number, each, name) for each in words for name in _RELATED)
            yield _Breach([Place(number, word, column), *related], rule, message)


def _precedence(feature: str, column: Column) -> int:
    """Return how good a guide a feature's rival is. Lemmas are often alike by chance."""
    if feature.startswith("near-copy") and column != "lemmas":
        return 3
    return 2 if feature == "model" else int(feature.startswith("form"))


def _with_pair(sentences: Sequence[Sentence], place: Place, pair: str) -> str:
    """Return the word's FEATS with this pair, or with none, in place of the place's feature."""
    pairs = feature_values(sentences[place.sentence].feats[place.word]) | {place.feature: pair}
    return "|".join(sorted({*filter(None, pairs.values())}, key=str.lower)) or BLANK
