"""This module removes rare and personal words from a network's vocabulary, and sorts it.

Training orders its vocabulary by frequency and then as in the text, and keeps every word.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from treeling.corpus import Segmenter, Sentence
from treeling.model.glosses import GLOSS_KINDS, read_gloss
from treeling.model.labels import Cell, Label, gold_labels
from treeling.model.lemmas import COPY, NO_RULE, LemmaRule, RuleIndex, lemma_forms
from treeling.model.memory import GlossCounts, Memory, cell_cues, glossed_words
from treeling.model.network import Network
from treeling.model.privacy.personal import is_personal, personal_words
from treeling.model.privacy.segmenter import scrub_segmenter
from treeling.model.rows import rearranged
from treeling.model.spelling import LEXICAL_KINDS, spelling_features
from treeling.translit import normalize

MIN_RAW_COUNT = 2
# Longer affixes spell out short words, and a prefix and a suffix together spell out longer ones.
MAX_HARMLESS_AFFIX = 3


class Inheritance(NamedTuple):
    """An inheritance is what a starting model has published, and so its heir may publish too."""

    spelling: Sequence[str] = ()
    glosses: Mapping[str, str] = {}


def anonymize(
    network: Network,
    segmenter: Segmenter | None,
    annotated: Sequence[Sentence],
    raw: Collection[Sentence],
    inherited: Inheritance = Inheritance(),  # noqa: B008
) -> tuple[Network, Segmenter | None]:
    """Return the network and the segmenter as they are published.

    A word, affix, gloss or lemma rule stays if the annotated sentences have it, if the raw ones
    have it twice, or if it is `inherited`. Personal words do not count.
    """
    forms = Counter(form for sentence in raw for form in _public(sentence, sentence.forms))
    for sentence in annotated:
        forms.update(dict.fromkeys(_public(sentence, sentence.forms), MIN_RAW_COUNT))
    listed = network.vocabulary.memory.lexicon().entries  # which the model holds in any case
    forms.update({entry.form: MIN_RAW_COUNT for entry in listed})
    counts = Counter(dict.fromkeys(inherited.spelling, MIN_RAW_COUNT))
    reading = network.recipe.encoder.reading
    for word, count in zip(normalize([*forms], reading), forms.values(), strict=True):
        counts.update(dict.fromkeys(spelling_features(word, reading), count))
    memory = _attested_memory(network.vocabulary.memory, annotated, raw, inherited.glosses)
    for gloss in _public_glosses(memory, annotated if network.recipe.glosses.read else ()):
        counts.update(dict.fromkeys(read_gloss(gloss).features, MIN_RAW_COUNT))
    spelling = [
        feature
        for feature in network.vocabulary.spelling
        if counts[feature] >= MIN_RAW_COUNT
        or _split(feature)[0] not in (*LEXICAL_KINDS, *GLOSS_KINDS)
    ]
    rules = _attested_rules(network.vocabulary.labels.get("lemmas", ()), annotated, forms)
    finished = _scrubbed(network, spelling, rules.__contains__, memory)
    return finished, scrub_segmenter(segmenter, annotated) if segmenter else None


def scrub_network(network: Network) -> Network:
    """Return the network with as much of `anonymize` done as needs no text.

    If all of that is done already, it returns the same object.
    """
    return _scrubbed(
        network, network.vocabulary.spelling, lambda _: True, network.vocabulary.memory
    )


def without_words(spelling: Iterable[str]) -> list[str]:
    """Return the spelling features from which no word can be read."""
    kept = []
    for feature in spelling:
        kind, text = _split(feature)
        is_short_affix = kind != "word" and len(text) <= MAX_HARMLESS_AFFIX
        if kind not in LEXICAL_KINDS or is_short_affix:
            kept.append(feature)
    return kept


def _scrubbed(
    network: Network, spelling: Sequence[str], is_attested: Callable[[Label], bool], memory: Memory
) -> Network:
    labels = {column: [*own] for column, own in network.vocabulary.labels.items()}
    for at, rule in enumerate(labels.get("lemmas", ())):
        if not is_attested(rule) or _is_personal_rule(rule):
            labels["lemmas"][at] = NO_RULE  # an adaptive softmax cannot lose a label
    return rearranged(
        network, _without_personal(spelling, network.recipe.encoder.reading), labels, memory
    )


def _without_personal(spelling: Sequence[str], reading: int) -> list[str]:
    """Return the features without personal words, or affixes that no other word has."""
    texts = {}
    for feature in spelling:
        kind, text = _split(feature)
        if kind in LEXICAL_KINDS:
            texts[feature] = text
    personal = {feature for feature, text in texts.items() if is_personal(text)}
    words = {feature for feature in texts if feature.startswith("word ")}

    def features_of(some_words: set[str]) -> set[str]:
        return {each for word in some_words for each in spelling_features(texts[word], reading)}

    if words & personal:
        only_personal = features_of(words & personal) - features_of(words - personal)
        personal |= only_personal & texts.keys()
    return [feature for feature in spelling if feature not in personal]


def _attested_memory(
    memory: Memory,
    annotated: Sequence[Sentence],
    raw: Iterable[Sentence],
    inherited: Mapping[str, str],
) -> Memory:
    """Return the memory without the glosses and lemmas that only unchecked text has, rarely."""
    if memory.glosses:
        counts = Counter(pair for sentence in raw for pair in glossed_words(sentence))
        for sentence in annotated:
            counts.update(dict.fromkeys(glossed_words(sentence), MIN_RAW_COUNT))
        public = {f: g for f, g in memory.glosses.items() if counts[f, g] >= MIN_RAW_COUNT}
        # A form whose commonest gloss is too rare falls back on its annotated or inherited one.
        glosses = {**inherited, **GlossCounts(annotated).commonest(), **public}
        memory = memory.model_copy(update={"glosses": dict(sorted(glosses.items()))})
    attested = {cue for sentence in annotated for own in cell_cues(sentence) for cue in own}
    glossed = {gloss for sentence in annotated for _, gloss in glossed_words(sentence)}
    attested.update(cue for gloss in glossed for cue in read_gloss(gloss).features)
    cues = {cue: labels for cue, labels in memory.cues.items() if cue in attested}
    return memory.model_copy(update={"cues": cues})


def _public_glosses(memory: Memory, annotated: Iterable[Sentence]) -> set[str]:
    glosses = {*memory.glosses.values(), *(entry.gloss for entry in memory.lexicon().entries)}
    return glosses | {gloss for sentence in annotated for _, gloss in glossed_words(sentence)}


def _attested_rules(
    rules: Iterable[Label], annotated: Iterable[Sentence], forms: Counter[str]
) -> set[Label | None]:
    """Return the lemma rules that may be published.

    Rules beyond the annotated ones come from model-labelled text, and must fit it twice.
    """
    attested: set[Label | None] = {COPY}
    for sentence in annotated:
        attested.update(_public(sentence, gold_labels(sentence, "lemmas")))
    if others := [rule for rule in rules if isinstance(rule, LemmaRule) and rule not in attested]:
        index, fits = RuleIndex(others), Counter[int]()
        for form, count in zip(lemma_forms([*forms]), forms.values(), strict=True):
            fits.update(dict.fromkeys(index.fitting(form), count))
        attested.update(others[number] for number in fits if fits[number] >= MIN_RAW_COUNT)
    return attested


def _is_personal_rule(rule: Label) -> bool:
    assert isinstance(rule, LemmaRule)
    sides = rule.old_prefix + rule.old_suffix, rule.new_prefix + rule.new_suffix
    return any(map(is_personal, sides))


def _public(sentence: Sentence, cells: Sequence[Cell]) -> list[Cell]:
    """Return the cells of the words that are not personal."""
    flagged = zip(cells, personal_words(sentence), strict=True)
    return [cell for cell, is_hidden in flagged if not is_hidden]


def _split(feature: str) -> tuple[str, str]:
    kind, _, text = feature.partition(" ")
    return kind, text
