"""This module reads ELAN's XML into a tree of tiers and a tree of annotations."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from xml.etree.ElementTree import Element

from treeling.errors import InputError
from treeling.interlinear.roles import role_of

_SUBDIVISIONS = ("Time_Subdivision", "Symbolic_Subdivision", "Included_In")
_IGNORED = "%ignore%"  # how SayMore marks a stretch that is not to be transcribed


@dataclass(eq=False)
class Annotation:
    """An annotation has a value, and its children on each dependent tier, in order."""

    value: str
    element: Element
    start: int | None = None  # milliseconds
    end: int | None = None
    parent: "Annotation | None" = None
    children: "dict[Tier, list[Annotation]]" = field(default_factory=dict)

    def adopt(self, tier: "Tier", child: "Annotation") -> None:
        """Add a child after the others of its tier."""
        self.children.setdefault(tier, []).append(child)
        child.parent = self

    def times(self) -> tuple[int | None, int | None]:
        """Return the start and the end. Where one is not set, it is the parent's."""
        start, end = self.parent.times() if self.parent else (None, None)
        return start if self.start is None else self.start, end if self.end is None else self.end


@dataclass(eq=False)
class Tier:
    """A tier has annotations of one kind, and may depend on another tier."""

    name: str
    kind: str  # its linguistic type
    participant: str
    is_subdivision: bool
    has_vocabulary: bool
    annotations: list[Annotation]
    parent: "Tier | None" = None
    children: "list[Tier]" = field(default_factory=list)

    @property
    def role(self) -> str | None:
        """Return the role that the name suggests, or else the name of the type."""
        role = role_of(self.name)
        most_letters = 1 if role in ("text", "ref", "translation") else 2
        is_initials = len(self.name) <= most_letters and self.name[:1].isupper()
        if self.parent is None and (role == "speaker" or is_initials):
            role = None  # `Speaker 1`, `F` and `MD` say only whose speech this is
        return role or role_of(self.kind)

    @property
    def speaker(self) -> str:
        """Return the participant, or else what follows `@` in the name."""
        return self.participant or self.name.partition("@")[2]

    @property
    def values(self) -> list[str]:
        """Return the values that are not empty."""
        return [annotation.value for annotation in self.annotations if annotation.value]

    def family(self) -> Iterator["Tier"]:
        """Yield this tier and all below it, parents first."""
        yield self
        for child in self.children:
            yield from child.family()

    def is_below(self, other: "Tier") -> bool:
        """Return whether this tier depends on the other, directly or not."""
        return self.parent is not None and (self.parent is other or self.parent.is_below(other))

    def under(self, annotation: Annotation, top: "Tier") -> list[Annotation]:
        """Return this tier's annotations that belong to an annotation of the tier `top`."""
        if self is top:
            return [annotation]
        if self.parent is None:
            return []
        parents = self.parent.under(annotation, top)
        return [child for parent in parents for child in parent.children.get(self, ())]

    def at_time_of(self, other: Annotation) -> Annotation | None:
        """Return the annotation of this tier that lasts over the middle of another."""
        if other.start is None:
            return None
        middle = (other.start + (other.end or other.start)) / 2
        place = bisect_right(self._timed, middle, key=lambda each: each.start or 0) - 1
        is_inside = place >= 0 and middle <= (self._timed[place].end or middle)
        return self._timed[place] if is_inside else None

    @cached_property
    def _timed(self) -> list[Annotation]:
        timed = (each for each in self.annotations if each.start is not None)
        return sorted(timed, key=lambda each: each.start or 0)

    def share_among(self, parents: "Sequence[Tier]") -> None:
        """Put each annotation of this independent tier below the parent whose times fit it best."""

        def misfit(parent: Tier, annotation: Annotation) -> float:
            if not (owner := parent.at_time_of(annotation)):
                return float("inf")
            edges = zip(owner.times(), annotation.times(), strict=True)
            return sum(abs((theirs or 0) - (own or 0)) for theirs, own in edges)

        shares: dict[Tier, list[Annotation]] = {}
        for annotation in self.annotations:
            parent = min(parents, key=lambda parent: misfit(parent, annotation))
            shares.setdefault(parent, []).append(annotation)
        if self.children:  # they cannot be shared out with it
            self.depend_on(max(parents, key=lambda parent: len(shares.get(parent, ()))))
            return
        for parent, annotations in shares.items():
            replace(self, annotations=annotations, children=[]).depend_on(parent)

    def depend_on(self, parent: "Tier") -> None:
        """Put this tier below another, and each annotation below its parent there."""
        self.parent = parent
        parent.children.append(self)
        if any("ANNOTATION_REF" in each.element.attrib for each in self.annotations):
            _link_by_reference(self, parent)
        else:
            _link_by_time(self, parent)


def read_tiers(root: Element, name: str) -> list[Tier]:
    """Return a document's tiers, linked to each other."""
    times = {
        slot.get("TIME_SLOT_ID"): int(value)
        for slot in root.iter("TIME_SLOT")
        if (value := slot.get("TIME_VALUE", "")).isdecimal()
    }
    kinds = {kind.get("LINGUISTIC_TYPE_ID"): kind.attrib for kind in root.iter("LINGUISTIC_TYPE")}
    tiers, parents = [], []
    for element in root.iter("TIER"):
        annotations = [
            Annotation(
                " ".join(each.findtext("ANNOTATION_VALUE", "").replace(_IGNORED, "").split()),
                each,
                times.get(each.get("TIME_SLOT_REF1", "")),
                times.get(each.get("TIME_SLOT_REF2", "")),
            )
            for each in element.iterfind("ANNOTATION/*")
        ]
        kind = kinds.get(kind_name := element.get("LINGUISTIC_TYPE_REF", ""), {})
        tier = Tier(
            element.get("TIER_ID", ""),
            kind_name,
            element.get("PARTICIPANT", "").strip(),
            kind.get("CONSTRAINTS") in _SUBDIVISIONS,
            "CONTROLLED_VOCABULARY_REF" in kind,
            annotations,
        )
        tiers.append(tier)
        parents.append(element.get("PARENT_REF"))
    by_name = {tier.name: tier for tier in tiers}
    for tier, parent_name in zip(tiers, parents, strict=True):
        if parent_name:
            parent = by_name.get(parent_name)
            if parent is None or parent is tier or parent.is_below(tier):
                raise InputError(
                    f"{name}: the tier {tier.name!r} depends on {parent_name!r}, which is missing "
                    "or depends on it in turn. Open the file in ELAN, and save it again."
                )
            tier.depend_on(parent)
    return tiers


def _link_by_reference(tier: Tier, parent: Tier) -> None:
    parents = {each.element.get("ANNOTATION_ID"): each for each in parent.annotations}
    for annotation in _chained(tier.annotations, "PREVIOUS_ANNOTATION", "ANNOTATION_ID"):
        if owner := parents.get(annotation.element.get("ANNOTATION_REF")):
            owner.adopt(tier, annotation)


def _link_by_time(tier: Tier, parent: Tier) -> None:
    """Link annotations by their time slots. One without a time follows the one before it."""
    by_slot = {each.element.get("TIME_SLOT_REF1"): each for each in parent.annotations}
    by_end: dict[str | None, Annotation | None] = {}
    in_time = sorted(tier.annotations, key=lambda each: each.start or 0)
    for annotation in _chained(in_time, "TIME_SLOT_REF1", "TIME_SLOT_REF2"):
        slot = annotation.element.get("TIME_SLOT_REF1")
        is_timed = annotation.start is not None
        owner = by_slot.get(slot) or (
            parent.at_time_of(annotation) if is_timed else by_end.get(slot)
        )
        by_end[annotation.element.get("TIME_SLOT_REF2")] = owner
        if owner:
            owner.adopt(tier, annotation)


def _chained(annotations: list[Annotation], back: str, own: str) -> list[Annotation]:
    """Return annotations so that each follows the one whose attribute `own` is its `back`."""
    keys = {each.element.get(own) for each in annotations}
    following = {each.element.get(back): each for each in annotations}
    following.pop(None, None)
    firsts = [each for each in annotations if each.element.get(back) not in keys]
    ordered: dict[Annotation, None] = {}
    for first in firsts + annotations:  # the second pass takes what a damaged chain leaves
        annotation: Annotation | None = first
        while annotation and annotation not in ordered:
            ordered[annotation] = None
            annotation = following.get(annotation.element.get(own))
    return [*ordered]
