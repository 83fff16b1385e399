"""This module finds which of ELAN's tiers hold the text, its analysis and its translation."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from treeling.interlinear.eaf import Tier
from treeling.interlinear.roles import OTHER, Choices, is_chosen, is_english, name_parts
from treeling.interlinear.utterances import BOUNDARIES
from treeling.lexicon.word_classes import to_upos

_SENTENCE_NAMES = {"phrase", "sentence", "utterance", "ref", "segnum"}
# These may be tied to the text by nothing but their times.
_TIED_BY_TIME = ("translation", "words", "morphemes", "gloss")


class Layout(NamedTuple):
    """A layout has the tiers of one speaker. Each annotation of `top` is a sentence."""

    top: Tier
    tiers: dict[str, Tier]  # by role, with `word_gloss` and `word_class` beside those of morphemes


def find_layouts(tiers: Sequence[Tier], choices: Choices) -> list[Layout]:
    """Return a layout for each independent tier that holds speech."""
    roots = [tier for tier in tiers if not tier.parent and any(t.values for t in tier.family())]
    speech = _speech(roots, choices)
    for root in roots:
        is_wanted = any(is_chosen(root.name, choice) for choice in choices.values())
        if speech and root not in speech and (is_wanted or root.role in _TIED_BY_TIME):
            own = [tier for tier in speech if root.speaker and tier.speaker == root.speaker]
            root.share_among(own or speech)
    return [_Finder(top, choices).layout() for root in speech for top in _sentence_tiers(root)]


def _speech(roots: list[Tier], choices: Choices) -> list[Tier]:
    if choice := choices.get("text"):
        return [root for root in roots if any(is_chosen(t.name, choice) for t in root.family())]
    chosen = [root for root in roots if any(is_chosen(root.name, c) for c in choices.values())]

    def is_sure(root: Tier) -> bool:
        roles = {tier.role for tier in root.family() if tier is not root}
        if root.role == "words":
            return False
        return root.role in ("text", "ref") or bool(roles - {None, OTHER})

    sure = [*filter(is_sure, roots)]
    unnamed = [r for r in roots if r.role is None and not r.has_vocabulary and r not in chosen]
    if sure:  # another speaker's tier may be known only by having the same type
        kinds = {root.kind for root in sure}
        alike = [r for r in unnamed if r.kind in kinds and (r.participant or not sure[0].role)]
        alike += [root for root in unnamed if _takes_turns(root, sure)]
        return [root for root in roots if root in sure or root in alike]
    transcriptions = [root for root in roots if "trans" in name_parts(root.name)]  # if no other is
    return unnamed or [root for root in roots if root.role == "words"] or transcriptions


def _takes_turns(tier: Tier, speech: list[Tier]) -> bool:
    """Return whether a tier has many of the speakers' words, and mostly while they are silent."""
    spoken = (t for root in speech for t in root.family() if t is root or t.role == "text")
    known = {word for each in spoken for word in _words_of(each)}
    words = _words_of(tier)
    overlapping = [a for a in tier.annotations if any(root.at_time_of(a) for root in speech)]
    shares_words = 4 * sum(word in known for word in words) > len(words)
    return shares_words and 2 * len(overlapping) < len(tier.annotations)


def _words_of(tier: Tier) -> list[str]:
    return re.findall(r"[^\W\d_]+", " ".join(tier.values).casefold())


def _sentence_tiers(tier: Tier) -> list[Tier]:
    """Return the tier itself, or those below it that cut its paragraphs into sentences."""

    def holds_sentences(child: Tier) -> bool:
        if not child.is_subdivision or child.role not in ("text", "ref", None):
            return False
        if _SENTENCE_NAMES & {*name_parts(child.name)}:
            return True
        has_translation = any(other.role == "translation" for other in tier.children)
        return _divides(child) and not _is_wordlike(child) and not has_translation

    lower = [child for child in tier.children if "paragraph" in name_parts(child.name)]
    lower = lower or [
        child for child in tier.children if child.annotations and holds_sentences(child)
    ]
    if lower and tier.role != "ref" and "segnum" not in tier.name:
        return [found for child in lower for found in _sentence_tiers(child)]
    return [tier]


class _Finder:
    """A finder gives each role the user's choice, or else the likeliest tier that is still free."""

    def __init__(self, top: Tier, choices: Choices) -> None:
        self.top, self.choices = top, choices
        family = [tier for tier in top.family() if tier.values]
        self.found: dict[str, Tier] = {}
        for role, choice in choices.items():
            self._take(role, (tier for tier in family if is_chosen(tier.name, choice)))
        self.free = [tier for tier in family if tier not in self.found.values()]

    def layout(self) -> Layout:
        self._find_units()
        words, morphemes = self.found.get("words"), self.found.get("morphemes")
        units = [tier for tier in (words, morphemes) if tier and tier is not self.top]
        in_sentence = [tier for tier in self.free if not any(map(tier.is_below, units))]
        self._find_sentence_tiers(in_sentence, has_units=any(map(_divides, units)))
        if unit := morphemes or words:
            self._find_annotation("", [tier for tier in self.free if tier.is_below(unit)])
        if words and morphemes:
            own = [t for t in self.free if t.is_below(words) and not t.is_below(morphemes)]
            self._find_annotation("word_", own)
        lines = [tier for tier in in_sentence if "phrase" not in name_parts(tier.name)]
        for role in ("gloss", "class"):  # a whole line, as in a printed example
            if f"word_{role}" not in self.found:
                self._guess(role, [tier for tier in lines if tier.role == role], bool)
        return Layout(self.top, self.found)

    def _take(self, role: str, candidates: Iterable[Tier]) -> None:
        for tier in candidates:
            if role not in self.found and tier not in self.found.values():
                self.found[role] = tier

    def _guess(self, role: str, tiers: list[Tier], *tests: Callable[[Tier], object]) -> None:
        if role.removeprefix("word_") not in self.choices:
            for test in tests:
                self._take(role, filter(test, tiers))

    def _find_units(self) -> None:
        below = [tier for tier in self.free if tier is not self.top]
        units = [
            tier
            for tier in below
            if tier.role in ("text", None)
            and (_divides(tier) or tier.is_subdivision)
            and _is_wordlike(tier)
            and not tier.has_vocabulary
        ]
        units.sort(key=lambda tier: not tier.children)
        self._guess("morphemes", below, lambda t: t.role == "morphemes")
        self._guess("words", below, lambda t: t.role == "words")
        words, morphemes = self.found.get("words"), self.found.get("morphemes")
        self._guess(
            "words",
            units,
            lambda t: morphemes.is_below(t) if morphemes else not _has_affixes(t),
        )
        words = self.found.get("words")
        self._guess("morphemes", units, lambda t: t.is_below(words) if words else True)

    def _find_sentence_tiers(self, tiers: list[Tier], *, has_units: bool) -> None:
        self._guess("ref", tiers, lambda t: t.role in ("ref", "text", None) and _is_numbering(t))
        unit = self.found.get("words") or self.found.get("morphemes")
        self._guess(
            "text",
            tiers,
            lambda t: t.role == "text" and (not unit or self._spells(t, unit)),
            lambda t: unit and t.role != "gloss" and self._spells(t, unit),
            lambda t: t.role == "text",
            lambda t: t is self.top and (t.role != "ref" or not (unit or t.children)),
            lambda t: t.role is None and not unit,
        )
        self._guess("ref", tiers, lambda t: t.role == "ref")
        self._guess("speaker", tiers, lambda t: t.role == "speaker")
        self._guess(
            "translation",
            tiers,
            lambda t: t.role == "translation",
            lambda t: t.role == "gloss" and "phrase" in name_parts(t.name),
            lambda t: t.role == "gloss" and has_units and not (_divides(t) or _has_labels(t)),
            lambda t: t.role is None and not t.has_vocabulary and not _is_wordlike(t),
        )

    def _find_annotation(self, prefix: str, tiers: list[Tier]) -> None:
        self._guess(
            f"{prefix}class",
            tiers,
            lambda t: t.role == "class",
            lambda t: t.role is None and _share(t, lambda value: to_upos(value) is not None) > 0.6,
        )
        self._guess(
            f"{prefix}gloss",
            tiers,
            lambda t: t.role == "gloss" and is_english(t.name) and _is_full(t, tiers),
            lambda t: t.role == "gloss" and _is_full(t, tiers),
            lambda t: t.role == "gloss",
            lambda t: t.role == "translation",
            lambda t: t.role is None and "gloss" not in self.found,
        )

    def _spells(self, tier: Tier, unit: Tier) -> bool:
        """Return whether most of the unit's forms are found in this tier's sentences."""
        found = []
        for sentence in self.top.annotations:
            text = " ".join(each.value for each in tier.under(sentence, self.top)).casefold()
            forms = (each.value.strip(BOUNDARIES) for each in unit.under(sentence, self.top))
            found += [form.casefold() in text for form in forms if form and text]
        return 2 * sum(found) > len(found)


def _share(tier: Tier, test: Callable[[str], bool]) -> float:
    return sum(map(test, tier.values)) / max(len(tier.values), 1)


def _is_full(tier: Tier, rivals: list[Tier]) -> bool:
    """Return whether a tier has over half as many values as any other of its role."""
    return all(2 * len(tier.values) > len(t.values) for t in rivals if t.role == tier.role)


def _divides(tier: Tier) -> bool:
    parents = [each.parent for each in tier.annotations if each.parent]
    return len(set(parents)) < len(parents)


def _is_wordlike(tier: Tier) -> bool:
    return _share(tier, lambda value: " " in value) < 0.3


def _has_affixes(tier: Tier) -> bool:
    return _share(tier, lambda value: value.strip(BOUNDARIES) not in (value, "")) > 0.1


def _has_labels(tier: Tier) -> bool:
    """Return whether many values have grammatical labels, as in `go-PST`."""
    return _share(tier, lambda value: bool(re.search(r"\w[-=.][\dA-Z]{2}", value))) > 0.3


def _is_numbering(tier: Tier) -> bool:
    """Return whether the values are like `12` or `story.012`, and not text with tone numbers."""
    ends_in_number = _share(tier, lambda value: value[-1].isdigit()) > 0.8
    stems = {value.rstrip("0123456789.") for value in tier.values}
    return (
        ends_in_number
        and len(stems) <= 1 + len(tier.values) // 10
        and (len(tier.values) > 1 or _is_wordlike(tier))
    )
