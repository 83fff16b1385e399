"""This module compares each label with those that the rest of the treebank has in like contexts."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from treeling.auditing.evidence import Evidence, Place, Rival
from treeling.corpus import BLANK, Sentence, dependents
from treeling.translit import LATEST_READING, normalize

__all__ = ["add_patterns", "feature_values", "folded"]

ABSENT = ""  # the value of a feature that a word lacks
MAX_EXPECTED_FEATURES = 20  # of each tag; the absence of rarer ones says nothing
# What a reason calls the words of a context. Contexts without a name suggest nothing.
CONTEXT_NAMES = {
    "form": "this form",
    "form and tag": "this form",
    "lemma": "this lemma",
    "gloss": "this gloss",
    "xpos": "this XPOS",
    "tag": "this UPOS",
    "relation": "this relation",
    "ending": "this ending",
    "tags": "such an arc",
}


class Word(NamedTuple):
    """These are the properties of a word that contexts are made of. A blank one is `_`."""

    form: str
    lemma: str
    tag: str
    xpos: str
    gloss: str
    feats: str
    relation: str
    head: int | None


class Observation(NamedTuple):
    """An observation is a value at a place, in one kind of context."""

    place: Place
    name: str
    context: tuple[Hashable, ...]
    value: Hashable

    @property
    def kind(self) -> tuple[str, str, str]:
        """The observations of one kind are counted together."""
        return self.place.column, self.place.feature, self.name


def folded(words: Sequence[str]) -> list[str]:
    """Return the words without what makes no other word: case, and the choice of look-alikes."""
    return [word.lower() for word in normalize(words, LATEST_READING)]


def feature_values(feats: str) -> dict[str, str]:
    """Return each pair of a cell of FEATS, such as `Case=Erg`, under its feature's name."""
    return {pair.partition("=")[0]: pair for pair in feats.split("|") if pair != BLANK}


def add_patterns(sentences: Sequence[Sentence], evidence: defaultdict[Place, Evidence]) -> None:
    """Add, for each context of each cell, how much likelier it makes the value elsewhere.

    That is the pointwise mutual information, with Witten-Bell smoothing and the cell left out.
    """
    name_counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for sentence in sentences:
        for tag, feats in zip(sentence.upos, sentence.feats, strict=True):
            name_counts[tag].update(feature_values(feats).keys())
    names_by_tag = {
        tag: {name for name, count in own.most_common(MAX_EXPECTED_FEATURES) if count > 1}
        for tag, own in name_counts.items()
    }

    def observations() -> Iterator[Observation]:
        for number, sentence in enumerate(sentences):
            found = _observe(number, sentence, names_by_tag)
            yield from (each for each in found if BLANK not in each.context)

    counts: defaultdict[Hashable, Counter[Hashable]] = defaultdict(Counter)
    totals: Counter[Hashable] = Counter()
    for each in observations():
        for key in ((kind := each.kind), (kind, each.context)):
            counts[key][each.value] += 1
            totals[key] += 1
    for each in observations():
        key = (kind := each.kind), each.context
        anywhere, here = counts[kind], counts[key]
        prior = (anywhere[each.value] - 0.5) / (totals[kind] + len(anywhere) / 2)
        n_same, n_others = here[each.value] - 1, totals[key] - 1
        if not n_others:
            continue
        n_types = len(here) - (n_same == 0)
        probability = (n_same + n_types * prior) / (n_others + n_types)
        if not each.context:
            evidence[each.place].add(f"{each.name} rarity", -math.log(prior))
        elif probability >= prior:
            evidence[each.place].add(f"{each.name} for", math.log(probability / prior))
        else:
            rival = _rival(each, here, n_others)
            evidence[each.place].add(f"{each.name} against", math.log(prior / probability), rival)


def _rival(observation: Observation, here: Counter[Hashable], n_others: int) -> Rival | None:
    if observation.name not in CONTEXT_NAMES or observation.place.column == "heads":
        return None
    value = max((each for each in here if each != observation.value), key=here.__getitem__)
    if here[value] < here[observation.value]:
        return None
    subject = CONTEXT_NAMES[observation.name]
    return Rival(str(value), f"{subject} has that in {here[value]} of {n_others} other places")


def _observe(
    number: int, sentence: Sentence, names_by_tag: dict[str, set[str]]
) -> Iterator[Observation]:
    glosses = [
        next((item for item in cell.split("|") if item.startswith("Gloss=")), BLANK)
        for cell in sentence.misc
    ]
    columns = (sentence.lemmas, sentence.upos, sentence.xpos, glosses, sentence.feats)
    words = [*map(Word, folded(sentence.forms), *columns, sentence.deprels, sentence.heads)]
    root, unknown = (Word._make([*[mark] * 7, None]) for mark in ("ROOT", BLANK))
    children = dependents(sentence.heads)
    has_feats = any(word.feats != BLANK for word in words)
    for at, word in enumerate(words):
        head = unknown if word.head is None else words[word.head - 1] if word.head else root
        below = [words[child] for child in children.get(at + 1, ())]
        if word.tag != BLANK:
            contexts = _tag_contexts(word, head, below)
            yield from _in_contexts(Place(number, at, "upos"), word.tag, contexts)
        if word.head and word.relation != BLANK:
            siblings = [words[other] for other in children[word.head] if other != at]
            contexts = _relation_contexts(word, head, below, siblings, word.head > at)
            yield from _in_contexts(Place(number, at, "deprels"), word.relation, contexts)
        if word.head is not None:
            place = Place(number, at, "heads")
            for name, (context, value) in _arc_patterns(words, at, head, children).items():
                yield Observation(place, name, context, value)
        if word.lemma != BLANK:
            contexts = {"form": (word.form,), "form and tag": (word.form, word.tag)}
            yield from _in_contexts(Place(number, at, "lemmas"), word.lemma, contexts)
        if has_feats:
            own = feature_values(word.feats)
            for name in sorted({*own, *names_by_tag[word.tag]}):
                place = Place(number, at, "feats", name)
                contexts = _feature_contexts(word, head, name)
                yield from _in_contexts(place, own.get(name, ABSENT), contexts)


Contexts = dict[str, tuple[Hashable, ...]]


def _in_contexts(place: Place, value: str, contexts: Contexts) -> Iterator[Observation]:
    return (Observation(place, name, context, value) for name, context in contexts.items())


def _tag_contexts(word: Word, head: Word, below: list[Word]) -> Contexts:
    return {
        "label": (),
        "form": (word.form,),
        "lemma": (word.lemma,),
        "gloss": (word.gloss,),
        "xpos": (word.xpos,),
        "ending": (word.form[-2:],),
        "features": (tuple(feature_values(word.feats)),),
        "relation": (word.relation,),
        "arc": (word.relation, head.tag),
        "children": (frozenset(child.relation for child in below),),
    }


def _relation_contexts(
    word: Word, head: Word, below: list[Word], siblings: list[Word], is_before_head: bool
) -> Contexts:
    return {
        "label": (),
        "form": (word.form,),
        "form and head": (word.form, head.tag, is_before_head),
        "tags": (word.tag, head.tag, is_before_head),
        "features": (word.tag, word.feats, head.tag),
        "head": (word.tag, head.lemma),
        "children": (word.tag, frozenset(child.relation for child in below)),
        "siblings": (word.tag, frozenset(other.relation for other in siblings)),
    }


def _arc_patterns(
    words: list[Word], at: int, head: Word, children: dict[int | None, list[int]]
) -> dict[str, tuple[tuple[Hashable, ...], Hashable]]:
    """Return the contexts of a word's arc, each with the property of the arc that it predicts."""
    word, own_id = words[at], at + 1
    head_id = word.head or 0
    side = "root" if not head_id else "right" if head_id > own_id else "left"
    distance = (side, min(abs(head_id - own_id), 8).bit_length() if head_id else 0)
    low, high = sorted((own_id, head_id))
    crosses = any(
        other is not None and not low <= other <= high
        for inner in range(low + 1, high)
        for other in (words[inner - 1].head, *(child + 1 for child in children.get(inner, ())))
    )
    has_twin = sum(words[other].relation == word.relation for other in children[head_id]) > 1
    kind = (word.relation, word.tag)
    return {
        "head's tag": ((word.relation,), head.tag),
        "head's tag and side": (kind, (head.tag, side)),
        "head's relation": ((word.relation,), head.relation),
        "distance": (kind, distance),
        "twin": ((word.relation,), has_twin),
        "crossing": ((), crosses),
    }


def _feature_contexts(word: Word, head: Word, name: str) -> Contexts:
    others = tuple(pair for own, pair in feature_values(word.feats).items() if own != name)
    return {
        "label": (),
        "form and tag": (word.form, word.tag),
        "lemma": (word.lemma, word.tag),
        "gloss": (word.gloss,),
        "tag": (word.tag,),
        "ending": (word.tag, word.form[-2:]),
        "beginning": (word.tag, word.form[:2]),
        "others": (word.tag, others),
        "agreement": (word.relation, feature_values(head.feats).get(name, BLANK)),
    }
