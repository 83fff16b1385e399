"""This module reads the treebanks to learn from, and hashes them to identify a run's data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from pathlib import Path

from treeling import corpus
from treeling._util.files import Paths, StrPath, as_list, display_name
from treeling._util.hashes import digest
from treeling._util.progress import log
from treeling.corpus import BLANK, Sentence
from treeling.corpus.copies import without_copies
from treeling.corpus.treebank_files import treebank_files, treebank_names
from treeling.errors import InputError
from treeling.lexicon import Lexicon
from treeling.model.encoder.spec import ADAPTED_ENCODER
from treeling.model.folder import MODEL, Provenance
from treeling.model.labels import is_annotated
from treeling.model.migrations import recipe_text_to_hash
from treeling.model.summary import TrainingSummary
from treeling.recipes import Recipe
from treeling.training.gold import report_drafts


@dataclass(frozen=True)
class TrainingData:
    """Training data is all the sentences that a model learns from or is scored on."""

    train: Sequence[Sequence[Sentence]]  # by treebank
    dev: Sequence[Sentence] = ()
    watched: Mapping[str, Sequence[Sentence]] = field(default_factory=dict)
    raw: Sequence[Sentence] = ()  # for count vectors and self-training
    paths: Sequence[StrPath] = ()  # of the treebanks, if they came from files
    teacher: TrainingSummary | None = None  # of the model that labelled some of the sentences
    segmenter_version: int = 2  # a run that Treeling 0.1 began goes on with its cut of raw text
    lexicon: Lexicon | None = None  # which the model reads in training, and then holds

    @cached_property
    def sentences(self) -> list[Sentence]:
        """The sentences of all the training treebanks."""
        return [*chain(*self.train)]

    def provenance(self, recipe: Recipe, seed: int) -> Provenance:
        """Return the hashes that tell a model of this data, recipe and seed from any other."""
        parts = (part for treebank in self.train for part in (*treebank, "end"))
        # What the recipe only names may have been made anew.
        named = [Path(recipe.encoder.name, ADAPTED_ENCODER.manifest_name)]
        if recipe.training.start:
            named.append(Path(recipe.training.start, MODEL.manifest_name))
        manifests = [path.read_bytes() for path in named if path.is_file()]
        entries = self.lexicon.entries if self.lexicon else ()
        return Provenance(
            seed=seed,
            sentences=len(self.sentences),
            data_sha256=digest(chain(parts, self.dev, ["raw"], self.raw, entries)),
            recipe_sha256=digest([recipe_text_to_hash(recipe), *manifests]),
        )


def read_annotated(
    recipe: Recipe,
    treebanks: Paths,
    dev: Paths = None,
    watch: Paths = None,
    *,
    lenient: bool = False,
    may_be_empty: bool = False,
    keep_copies: bool = False,
) -> TrainingData:
    """Read the training, dev and watched treebanks. One error lists every problem in them all."""
    given = {"train": treebanks, "dev": dev, "test": watch}
    files = {part: treebank_files(paths, part) for part, paths in given.items()}
    paths, labels = chain(*files.values()), recipe.labels.scheme
    contents = iter(corpus.read_treebanks_by_file(paths, lenient=lenient, labels=labels))

    def annotated(part: str) -> list[tuple[StrPath, list[Sentence]]]:
        whole = [next(contents) for _ in files[part]]
        read = iter(whole if keep_copies else without_copies(files[part], whole))
        found = [(path, annotated_sentences(path, next(read), recipe)) for path in files[part]]
        if found and not any(sentences for _, sentences in found) and not may_be_empty:
            raise InputError(
                f"{', '.join(map(display_name, as_list(given[part])))}: no annotated sentence. "
                f"Fill in some of {', '.join(recipe.heads.columns)}."
            )
        return [(path, sentences) for path, sentences in found if sentences]

    train, held_out, watched = map(annotated, given)
    names = treebank_names([path for path, _ in watched])
    return TrainingData(
        [sentences for _, sentences in train],
        [sentence for _, sentences in held_out for sentence in sentences],
        {name: sentences for name, (_, sentences) in zip(names, watched, strict=True)},
        paths=[path for path, _ in train],
    )


def annotated_sentences(path: StrPath, sentences: list[Sentence], recipe: Recipe) -> list[Sentence]:
    """Return the sentences that someone has started on, or none if the words are withheld."""
    name = display_name(path)
    if sum(s.forms.count(BLANK) for s in sentences) > sum(map(len, sentences)) / 2:
        log.info("%s: leaving it out, since its words are withheld", name)
        return []
    annotated = [sentence for sentence in sentences if is_annotated(sentence, recipe.heads.columns)]
    if len(annotated) < len(sentences):
        log.info("%s: leaving out %d unannotated sentences", name, len(sentences) - len(annotated))
    report_drafts(name, annotated)
    return annotated
