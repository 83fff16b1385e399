"""Reading the treebanks to learn from, and telling one set of them from another."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from treeling import corpus
from treeling.corpus import BLANK, CONLLU_NAME, Segmenter, Sentence
from treeling.errors import InputError
from treeling.files import Paths, StrPath, as_list, display_name, files_under
from treeling.hashes import digest
from treeling.model.encoder.source import ADAPTED_ENCODER
from treeling.model.folder import MODEL, Origin
from treeling.model.labels import is_annotated
from treeling.model.network import open_encoder
from treeling.progress import log
from treeling.recipes import Recipe
from treeling.training.vectors import KnownVectors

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

    def origin(self, recipe: Recipe, seed: int) -> Origin:
        parts = (part for treebank in self.train for part in (*treebank, "end"))
        # What the recipe only names may have been made anew.
        named = [Path(recipe.encoder.name, ADAPTED_ENCODER.manifest_name)]
        named += [Path(recipe.training.start, MODEL.manifest_name)] * bool(recipe.training.start)
        manifests = [path.read_bytes() for path in named if path.is_file()]
        return Origin(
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
    problems: list[str] = []

    def read(paths: Paths, part: str) -> list[tuple[StrPath, list[Sentence]]]:
        files, found = treebank_files(paths, part), []
        for path in files:
            try:
                found.append((path, _read_started(path, recipe, lenient)))
            except InputError as error:
                problems.append(str(error))
        is_empty = len(found) == len(files) > 0 and not any(sentences for _, sentences in found)
        if is_empty and not may_be_empty:
            problems.append(
                f"{', '.join(map(display_name, as_list(paths)))}: no annotated sentence. "
                f"Fill in some of {', '.join(recipe.heads.columns)}."
            )
        return [(path, sentences) for path, sentences in found if sentences]

    train, held_out, watched = read(treebanks, "train"), read(dev, "dev"), read(watch, "test")
    if problems:
        raise InputError("\n".join(problems))
    names = treebank_names([path for path, _ in watched])
    return Data(
        [sentences for _, sentences in train],
        [sentence for _, sentences in held_out for sentence in sentences],
        {name: sentences for name, (_, sentences) in zip(names, watched, strict=True)},
        paths=[path for path, _ in train],
    )


def treebank_files(paths: Paths, part: str) -> list[StrPath]:
    """A folder stands for its CoNLL-U files: in a UD release, for those of one part only."""
    files: list[StrPath] = []
    for path in as_list(paths):
        if not Path(path).is_dir():
            files.append(path)
            continue
        inside = [file for file in files_under(path) if CONLLU_NAME.search(file.name)]
        parts = {file: match[1].lower() for file in inside if (match := _PART.search(file.name))}
        wanted = [file for file in parts if parts[file] == part] if parts else inside
        for file in (file for file in inside if parts and file not in parts):
            log.info("%s: leaving it out, as it is no train, dev or test file of the release", file)
        if not wanted:
            kind = f"*-{part}.conllu" if parts else ".conllu"
            raise InputError(f"{path}: has no {kind} file. Name the files themselves.")
        files += wanted
    return files


def treebank_names(paths: Sequence[StrPath]) -> list[str]:
    """Such as `br_keb`; or the paths themselves, if such names would be ambiguous."""
    names = [CONLLU_NAME.sub("", Path(path).name).removesuffix("-ud-test") for path in paths]
    return names if len({*names, "dev"}) > len(names) else [*map(display_name, paths)]


def _read_started(path: StrPath, recipe: Recipe, lenient: bool) -> list[Sentence]:
    """Leaves out the sentences that nobody has started on, and a treebank with no text."""
    name, sentences = display_name(path), corpus.read_treebanks([path], lenient=lenient)
    if sum(s.forms.count(BLANK) for s in sentences) > sum(map(len, sentences)) / 2:
        log.info("%s: leaving it out, since its words are withheld", name)
        return []
    annotated = [sentence for sentence in sentences if is_annotated(sentence, recipe.heads.columns)]
    if len(annotated) < len(sentences):
        log.info("%s: leaving out %d unannotated sentences", name, len(sentences) - len(annotated))
    return annotated
