"""This module reads the utterances of an ELAN file."""

import re
from collections.abc import Iterator, Sequence

from treeling.errors import InputError
from treeling.interlinear.eaf import Annotation, Tier, read_tiers
from treeling.interlinear.elan_tiers import Layout, find_layouts
from treeling.interlinear.lines import ANALYSIS, Line, align
from treeling.interlinear.matching import attach
from treeling.interlinear.roles import Choices, account_of, check_names, name_parts
from treeling.interlinear.sentences import described
from treeling.interlinear.utterances import Document, Morpheme, Utterance, Word, hyphen_groups
from treeling.readers import parse_xml


def read_elan(data: bytes, name: str, choices: Choices) -> Document:
    """Return the utterances of all the speakers, in order of time."""
    tiers = read_tiers(parse_xml(data, name), name)
    check_names(choices, [tier.name for tier in tiers], name, "tier")
    layouts = [
        layout
        for layout in find_layouts(tiers, choices)
        if layout.tiers.keys() & {"text", "words", "morphemes"}
    ]
    if not layouts:
        raise InputError(
            f"{name}: has no tier that is known to hold text, among: "
            f"{', '.join(tier.name for tier in tiers if tier.values) or 'only empty ones'}. "
            "Name it with `treeling import --tier text=TIER`."
        )
    speakers = [_Speaker(layout, _speaker_name(layout, layouts)) for layout in layouts]
    timed = [each for speaker in speakers for each in speaker.utterances()]
    timed.sort(key=lambda pair: pair[0])
    parts = [account_of({role: t.name for role, t in each.tiers.items()}) for each in layouts]
    used = {tier.name for each in speakers for tier in (*each.tiers.values(), *each.notes)}
    if unused := [tier.name for tier in tiers if tier.values and tier.name not in used]:
        parts.append(f"left out {', '.join(unused)}")
    return Document([utterance for _, utterance in timed], f"ELAN's tiers {'; '.join(parts)}")


def _speaker_name(layout: Layout, layouts: Sequence[Layout]) -> str:
    """Return the participant, or else what tells this tier's name from the other speakers'."""
    for tier in (layout.top, *layout.tiers.values()):
        if tier.speaker:
            return tier.speaker
    if len(layouts) == 1:
        return ""
    shared = set.intersection(*({*name_parts(each.top.name)} for each in layouts))
    pieces = layout.top.name.replace("_", " ").replace("-", " ").split()
    return " ".join(piece for piece in pieces if piece.casefold() not in shared)


class _Speaker:
    """A speaker turns the annotations of one layout into utterances."""

    def __init__(self, layout: Layout, name: str) -> None:
        self.top, self.tiers, self.name = layout.top, layout.tiers, name
        self.units = [self.tiers[role] for role in ("words", "morphemes") if role in self.tiers]
        self.notes = [
            tier
            for tier in self.top.family()
            if tier not in self.tiers.values() and not any(map(tier.is_below, self.units))
        ]

    def utterances(self) -> Iterator[tuple[int, Utterance]]:
        """Yield each utterance with its start, and then the annotations that belong to none."""
        last_start = 0
        for sentence in self._in_order(self.top):
            last_start = sentence.times()[0] or last_start
            yield last_start, self._utterance(sentence)
        for tier in self.top.family():
            if tier is not self.top and tier in self.tiers.values():
                for orphan in tier.annotations:
                    if orphan.value and self._is_orphan(orphan, tier):
                        stray = Utterance(_place(orphan), unaligned=[(tier.name, orphan.value)])
                        yield orphan.times()[0] or last_start, stray

    def _in_order(self, tier: Tier) -> list[Annotation]:
        if tier.parent is None:
            return sorted(tier.annotations, key=lambda each: each.start or 0)
        linked = [c for each in self._in_order(tier.parent) for c in each.children.get(tier, ())]
        return linked + [each for each in tier.annotations if each.parent is None]

    def _is_orphan(self, annotation: Annotation | None, tier: Tier | None) -> bool:
        while annotation and tier and tier is not self.top:
            annotation, tier = annotation.parent, tier.parent
        return annotation is None

    def _utterance(self, sentence: Annotation) -> Utterance:
        values = {role: self._value(role, sentence, self.top) for role in self.tiers}
        utterance = Utterance(_place(sentence), values.get("text", ""))
        start, end = ("" if time is None else str(time) for time in sentence.times())
        utterance.reference = values.get("ref", "")
        speaker = values.get("speaker") or self.name
        utterance.comments = described(values.get("translation", ""), speaker, start, end)
        for tier in self.notes:
            text = " ".join(each.value for each in tier.under(sentence, self.top))
            utterance.comments.append((tier.name.partition("@")[0], text))
        utterance.words, failed = self._words(sentence, values)
        utterance.unaligned = [(role, values[role]) for role in failed]
        return utterance

    def _words(self, sentence: Annotation, values: dict[str, str]) -> tuple[list[Word], list[str]]:
        """Return the words, and the roles whose annotations could not all be given to words."""
        words, morphemes = self.tiers.get("words"), self.tiers.get("morphemes")
        text = values.get("words") or values.get("text", "")
        if self._has_whole_lines(sentence):
            lines = {role: self._line(role, sentence) for role in ANALYSIS}
            is_anchor = values.get("words") and not values.get("morphemes")
            top = self._line("words", sentence) if is_anchor else Line(text)
            return align(lines | {"words": top})
        if words and (morphemes is None or morphemes.is_below(words)):
            found = [self._word(each, words) for each in words.under(sentence, self.top)]
            lost = [word for word in found if not word.spelling and word != Word("")]
            kept = [word._replace(form=word.spelling) for word in found if word.spelling]
            return kept, [role for role in values if role.endswith(ANALYSIS) and lost]
        parts = self._morphemes(sentence, self.top)
        groups = hyphen_groups([part.form for part in parts])
        found, is_whole = attach(text, [Word("", tuple(parts[i] for i in g)) for g in groups])
        is_whole = is_whole and all(part.form for part in parts)
        failed = [role for role in ANALYSIS if role in values and not is_whole]
        return [word for word in found if word.form], failed

    def _has_whole_lines(self, sentence: Annotation) -> bool:
        """Return whether one annotation holds a whole line of morphemes or glosses."""
        labels = [self.tiers[role] for role in ("gloss", "class") if role in self.tiers]
        if not all(any(map(tier.is_below, self.units)) for tier in labels) or not self.units:
            return True
        unit = self.units[0]
        found = unit.under(sentence, self.top)
        return len(found) == 1 and " " in found[0].value and not unit.is_subdivision

    def _line(self, role: str, sentence: Annotation) -> Line:
        """Return a line with a cell for each annotation, so that an empty one keeps its place."""
        found = self.tiers[role].under(sentence, self.top) if role in self.tiers else []
        return Line("\t".join(each.value for each in found))

    def _word(self, word: Annotation, tier: Tier) -> Word:
        morphemes = self.tiers.get("morphemes")
        own = {}
        for role in ("gloss", "class"):
            is_of_morphemes = (
                morphemes and role in self.tiers and self.tiers[role].is_below(morphemes)
            )
            named = role if role in self.tiers and not is_of_morphemes else f"word_{role}"
            own[role] = re.sub("-?([-=])-?", r"\1", self._value(named, word, tier, "-"))
        return Word(word.value, self._morphemes(word, tier), own["gloss"], own["class"])

    def _morphemes(self, whole: Annotation, top: Tier) -> tuple[Morpheme, ...]:
        if not (tier := self.tiers.get("morphemes")):
            return ()
        morphemes = (
            Morpheme(each.value, *(self._value(r, each, tier, ".") for r in ("gloss", "class")))
            for each in tier.under(whole, top)
        )
        return tuple(filter(any, morphemes))

    def _value(self, role: str, annotation: Annotation, top: Tier, separator: str = " ") -> str:
        found = self.tiers[role].under(annotation, top) if role in self.tiers else []
        return separator.join(each.value for each in found if each.value)


def _place(annotation: Annotation) -> str:
    start = annotation.times()[0]
    if start is None:
        return f"annotation {annotation.element.get('ANNOTATION_ID')}"
    return f"{start // 60_000}:{start % 60_000 / 1000:06.3f}"
