"""This module writes the lemmas and features that a dictionary gives into a parse."""

from collections.abc import Sequence

from treeling.corpus import BLANK, Sentence
from treeling.corpus.confidence import Confidence
from treeling.lemmatizer import Lemmatizer
from treeling.lexicon import Sense
from treeling.model.features import feature_pairs
from treeling.model.inputs import WordReader
from treeling.model.labels import are_given
from treeling.recipes.settings import Column

__all__ = ["with_entries"]


def with_entries(
    parsed: Sentence,
    confidence: Confidence,
    reader: WordReader,
    kept: Sentence | None,
    lemmatizer: Lemmatizer | None,
) -> tuple[Sentence, Confidence]:
    """Return the parse with what the senses of each word's UPOS agree on, and its confidence.

    The cells that `kept` has stay, and so do the lemmas that the treebank gives these very forms.
    A cell that changes loses the model's confidence.
    """
    if not reader.lexicon:
        return parsed, confidence
    senses = [
        [each for each in own if each.match != "stem" and each.upos in ("", tag)]
        for own, tag in zip(reader.senses(parsed), parsed.upos, strict=True)
    ]
    for_lemmas = [
        [] if own and lemmatizer and lemmatizer.is_annotated(form, tag) else own
        for form, tag, own in zip(parsed.forms, parsed.upos, senses, strict=True)
    ]
    listed: dict[Column, list[str]] = {
        "lemmas": [*map(_lemma, parsed.lemmas, for_lemmas)],
        "feats": [*map(_feats, parsed.feats, senses)],
    }
    confidence = dict(confidence)
    for column, cells in listed.items():
        old = getattr(parsed, column)
        if kept is not None:
            choices = zip(are_given(kept, column), old, cells, strict=True)
            cells[:] = [given if is_given else new for is_given, given, new in choices]
        if column in confidence:
            changes = zip(confidence[column], old, cells, strict=True)
            confidence[column] = [
                value if before == now else None for value, before, now in changes
            ]
    return parsed.annotated(
        lemmas=listed["lemmas"], feats=listed["feats"], keep_graph=True
    ), confidence


def _lemma(predicted: str, senses: Sequence[Sense]) -> str:
    lemmas = [sense.lemma for sense in senses if sense.lemma]
    return lemmas[0] if lemmas and predicted not in lemmas else predicted


def _feats(predicted: str, senses: Sequence[Sense]) -> str:
    if not senses:
        return predicted
    shared = set.intersection(*({*feature_pairs(sense.feats or BLANK)} for sense in senses))
    by_name = {
        pair.partition("=")[0]: pair for pair in (*feature_pairs(predicted), *sorted(shared))
    }
    return "|".join(sorted(by_name.values(), key=str.lower)) or BLANK
