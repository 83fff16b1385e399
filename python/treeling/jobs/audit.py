"""Likely annotation errors: where a model that has not seen the sentence is sure, and disagrees."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from treeling._util.files import Paths, StrPath, check_output, display_name
from treeling.corpus import COLUMN_NAMES, Sentence
from treeling.corpus.confidence import highlighted, read_confidence, without_confidence
from treeling.corpus.outputs import Destination
from treeling.errors import InputError
from treeling.recipes import DEFAULT_RECIPE, load_recipe
from treeling.training.assess import verdicts
from treeling.training.data import read_annotated
from treeling.training.folds import held_out_parses
from treeling.training.gold import checked


class Suspect(NamedTuple):
    file: str
    line: int
    sent_id: str | None
    word: int  # its ID
    form: str
    column: str
    annotated: str
    suggested: str
    confidence: float


def audit(
    treebanks: Paths,
    folds: int = 5,
    *,
    threshold: float = 0.85,
    output: StrPath | None = None,
    force: bool = False,
    recipe: StrPath = DEFAULT_RECIPE,
    encoder: StrPath | None = None,
    seed: int = 0,
    settings: Mapping[str, object] | None = None,
    lenient: bool = False,
) -> list[Suspect]:
    """The cells that cross-validation disputes with at least this confidence, the surest first.

    `output` gets a copy of their sentences, highlighted for ConlluEditor; `force` replaces one.
    """
    if not 0 <= threshold <= 1:
        raise InputError(f"the threshold {threshold} is no probability. Give one from 0 to 1.")
    check_output(output, treebanks, force=force)
    destination = Destination(output, force=True)
    chosen = load_recipe(recipe, settings, encoder)
    data = read_annotated(chosen, treebanks, lenient=lenient)
    parses = {
        id(sentence): result.sentence
        for fold in held_out_parses(data, chosen, folds, seed, every_sentence=True)
        for sentence, result in zip(*fold, strict=True)
    }
    suspects, marked = [], []
    for path, sentences in zip(data.paths, data.train, strict=True):
        for sentence in checked(sentences):
            disputed = _disputed(sentence, parses[id(sentence)], display_name(path))
            if own := [each for each in disputed if each.confidence >= threshold]:
                tags, arcs = (
                    [s.word for s in own if (s.column == "UPOS") == is_tag]
                    for is_tag in (True, False)
                )
                marked.append(highlighted(without_confidence(sentence), tags, arcs))
                suspects += own
    if output is not None:
        destination.write(marked)
    return sorted(suspects, key=lambda suspect: -suspect.confidence)


def _disputed(gold: Sentence, parsed: Sentence, name: str) -> Iterator[Suspect]:
    confidence = read_confidence(parsed)
    for column, at, agrees in verdicts(gold, parsed):
        if not agrees and column in confidence:
            place = name, gold.word_line(at), gold.sent_id, at + 1, gold.forms[at]
            annotated, suggested = (str(getattr(each, column)[at]) for each in (gold, parsed))
            yield Suspect(
                *place, COLUMN_NAMES[column], annotated, suggested, confidence[column][at] or 0
            )
