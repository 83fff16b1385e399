"""Likely annotation errors: where a model that has not seen the sentence is sure, and disagrees."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from treeling._util.files import Paths, StrPath, check_output, display_name
from treeling.corpus import COLUMN_NAMES, Labels, Sentence
from treeling.corpus.confidence import highlighted, without_confidence
from treeling.corpus.outputs import Destination
from treeling.errors import InputError
from treeling.parser import ParseResult
from treeling.recipes import DEFAULT_RECIPE, load_recipe
from treeling.scoring import word_agreement
from treeling.training.data import read_annotated
from treeling.training.folds import cross_validate
from treeling.training.gold import checked
from treeling.training.vector_cache import EncoderCache

__all__ = ["Suspect", "audit"]


class Suspect(NamedTuple):
    """An annotated cell that may be wrong."""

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
    labels: Labels | None = None,
    lenient: bool = False,
) -> list[Suspect]:
    """Return the cells that cross-validation disputes with this confidence, the surest first.

    `output` gets a copy of their sentences, highlighted for ConlluEditor; `force` replaces one.
    """
    if not 0 <= threshold <= 1:
        raise InputError(f"the threshold {threshold} is no probability. Give one from 0 to 1.")
    check_output(output, treebanks, force=force)
    destination = Destination(output, force=True)
    chosen = load_recipe(recipe, settings, encoder, labels)
    data = read_annotated(chosen, treebanks, lenient=lenient)
    results = {
        str(sentence): result
        for fold in cross_validate(data, chosen, folds, seed, EncoderCache(), every_sentence=True)
        for sentence, result in zip(fold.gold, fold.results, strict=True)
    }
    suspects, marked = [], []
    for path, sentences in zip(data.paths, data.train, strict=True):
        for sentence in checked(sentences):
            disputed = _disputed(sentence, results[str(sentence)], display_name(path))
            if found := [suspect for suspect in disputed if suspect.confidence >= threshold]:
                tags = [suspect.word for suspect in found if suspect.column == "UPOS"]
                arcs = [suspect.word for suspect in found if suspect.column != "UPOS"]
                marked.append(highlighted(without_confidence(sentence), tags, arcs))
                suspects += found
    if output is not None:
        destination.write(marked)
    return sorted(suspects, key=lambda suspect: -suspect.confidence)


def _disputed(gold: Sentence, result: ParseResult, file: str) -> Iterator[Suspect]:
    """Yield each annotated cell that the parse has otherwise."""
    for column, word, agrees in word_agreement(gold, result.sentence):
        if not agrees and column in result.confidence:
            yield Suspect(
                file=file,
                line=gold.word_line(word),
                sent_id=gold.sent_id,
                word=word + 1,
                form=gold.forms[word],
                column=COLUMN_NAMES[column],
                annotated=str(getattr(gold, column)[word]),
                suggested=str(getattr(result.sentence, column)[word]),
                confidence=round(result.confidence[column][word] or 0, 2),
            )
