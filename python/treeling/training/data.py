"""Reading the treebanks to learn from, and telling one set of them from another."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from treeling import corpus
from treeling._util.files import Paths, StrPath, as_list, display_name, files_under
from treeling._util.hashes import digest
from treeling._util.progress import log
from treeling.corpus import BLANK, CONLLU_NAME, Segmenter, Sentence
from treeling.errors import InputError
from treeling.model.encoder.spec import ADAPTED_ENCODER
from treeling.model.folder import MODEL, Provenance
from treeling.model.labels import is_annotated
from treeling.model.network import open_encoder
from treeling.model.summary import TrainingSummary
from treeling.recipes import Recipe
from treeling.training.gold import report_drafts
from treeling.training.vector_cache import KnownVectors

if TYPE_CHECKING:
    from treeling.model.encoder.words import WordEncoder

_PART = re.compile(r"(?:^|[-_.])(train|dev|test)(?:-\w+)?\.conll", re.IGNORECASE)


@dataclass
class Data:
    train: Sequence[Sequence[Sentence]]  # by treebank
    dev: Sequence[Sentence] = ()
    watched: Mapping[str, Sequence[Sentence]] = field(default_factory=dict)
    raw: Sequence[Sentence] = ()  # to learn vectors of words and affixes from
    vectors: KnownVectors = field(default_factory=dict)  # shared by copies, which add to it
    encoders: dict[str, "WordEncoder"] = field(default_factory=dict)  # the frozen ones, likewise
    paths: Sequence[StrPath] = ()  # of the treebanks, if they came from files
    segmenter: Segmenter | None = None
    teacher: TrainingSummary | None = None  # of the model that labelled some of the sentences

    @cached_property
    def sentences(self) -> list[Sentence]:
        """All those to train on."""
        return [*chain(*self.train)]

    def encoder(self, recipe: Recipe) -> "WordEncoder | None":
        """A frozen one is loaded once for all the models that learn from this data."""
        key = recipe.model_dump_json(include={"encoder", "modules"})
        encoder = self.encoders.get(key) or open_encoder(recipe)
        if encoder and encoder.is_frozen:
            self.encoders[key] = encoder
        return encoder

    def origin(self, recipe: Recipe, seed: int) -> Provenance:
        parts = (part for treebank in self.train for part in (*treebank, "end"))
        # What the recipe only names may have been made anew.
        named = [Path(recipe.encoder.name, ADAPTED_ENCODER.manifest_name)]
        named += [Path(recipe.training.start, MODEL.manifest_name)] * bool(recipe.training.start)
        manifests = [path.read_bytes() for path in named if path.is_file()]
        return Provenance(
            seed=seed,
            sentences=len(self.sentences),
            data_sha256=digest(chain(parts, self.dev, ["raw"], self.raw)),
            recipe_sha256=digest([recipe.model_dump_json(), *manifests]),
        )


def read_annotated(
    recipe: Recipe,
    treebanks: Paths,
    dev: Paths = None,
    watch: Paths = None,
    *,
    lenient: bool = False,
    may_be_empty: bool = False,
) -> Data:
    """One error lists every problem in all the files. Any of the three may name none."""
    given = {"train": treebanks, "dev": dev, "test": watch}
    files = {part: treebank_files(paths, part) for part, paths in given.items()}
    contents = iter(corpus.read_treebanks_by_file([*chain(*files.values())], lenient=lenient))

    def annotated(part: str) -> list[tuple[StrPath, list[Sentence]]]:
        found = [(path, _annotated(path, next(contents), recipe)) for path in files[part]]
        if found and not any(sentences for _, sentences in found) and not may_be_empty:
            raise InputError(
                f"{', '.join(map(display_name, as_list(given[part])))}: no annotated sentence. "
                f"Fill in some of {', '.join(recipe.heads.columns)}."
            )
        return [(path, sentences) for path, sentences in found if sentences]

    train, held_out, watched = map(annotated, given)
    names = treebank_names([path for path, _ in watched])
    return Data(
        [sentences for _, sentences in train],
        [sentence for _, sentences in held_out for sentence in sentences],
        {name: sentences for name, (_, sentences) in zip(names, watched, strict=True)},
        paths=[path for path, _ in train],
    )


def treebank_files(paths: Paths, part: str) -> list[StrPath]:
    """The CoNLL-U files that files and folders stand for, as "train", "dev" or "test" data."""
    files: list[StrPath] = []
    for path in as_list(paths):
        files += _files_of_part(path, part) if Path(path).is_dir() else [path]
    return files


def part_of(path: StrPath) -> str | None:
    """The part that a file's name gives it: "train", "dev", "test" or None."""
    match = _PART.search(Path(path).name)
    return match[1].lower() if match else None


def _files_of_part(folder: StrPath, part: str) -> list[Path]:
    """Training takes all but the dev and test files, or the test files if there is nothing else."""
    inside = [
        file
        for file in files_under(folder)
        # A UD repository keeps its sources there, the test sentences among them.
        if CONLLU_NAME.search(file.name) and "not-to-release" not in file.relative_to(folder).parts
    ]
    if not inside:
        raise InputError(f"{folder}: has no .conllu file. Name the files themselves.")
    parts = set(map(part_of, inside))
    if parts == {None} or (part == "train" and parts == {"test"}):
        return inside
    wanted_parts = ("train", None) if part == "train" else (part,)
    wanted = [file for file in inside if part_of(file) in wanted_parts]
    if not wanted:
        raise InputError(f"{folder}: has no *-{part}.conllu file. Name the files themselves.")
    if part == "train" and len(wanted) < len(inside):
        log.info("%s: leaving out its %d dev and test files", folder, len(inside) - len(wanted))
    # A file named as training data leads, since the first treebank sets the language.
    return sorted(wanted, key=lambda file: part_of(file) is None)


def treebank_names(paths: Sequence[StrPath]) -> list[str]:
    """Such as `br_keb`; or the paths themselves, if such names would be ambiguous."""
    names = [CONLLU_NAME.sub("", Path(path).name).removesuffix("-ud-test") for path in paths]
    return names if len({*names, "dev"}) > len(names) else [*map(display_name, paths)]


def _annotated(path: StrPath, sentences: list[Sentence], recipe: Recipe) -> list[Sentence]:
    """Leaves out the sentences that nobody has started on, and a treebank with no text."""
    name = display_name(path)
    if sum(s.forms.count(BLANK) for s in sentences) > sum(map(len, sentences)) / 2:
        log.info("%s: leaving it out, since its words are withheld", name)
        return []
    annotated = [sentence for sentence in sentences if is_annotated(sentence, recipe.heads.columns)]
    if len(annotated) < len(sentences):
        log.info("%s: leaving out %d unannotated sentences", name, len(sentences) - len(annotated))
    report_drafts(name, annotated)
    return annotated
