"""Reading the treebanks to learn from, and telling one set of them from another."""

import hashlib
import os
from collections.abc import Iterable, Sequence
from typing import TypeAlias

from treeling import corpus
from treeling.corpus import Sentence
from treeling.errors import InputError
from treeling.files import StrPath, display_name
from treeling.model.folder import Origin
from treeling.model.labels import is_annotated
from treeling.progress import log
from treeling.recipes import Recipe

Paths: TypeAlias = StrPath | Sequence[StrPath] | None


def as_list(paths: Paths) -> list[StrPath]:
    given = [paths] if isinstance(paths, str | os.PathLike) else list(paths or ())
    if not all(isinstance(path, str | os.PathLike) for path in given):
        raise InputError("the data must be files. Write it with corpus.write, and give the path.")
    return given


def read_annotated(
    recipe: Recipe, treebanks: Paths, dev: Paths = None, *, lenient: bool = False
) -> tuple[list[Sentence], ...]:
    """Training and dev sentences. One error lists every problem in all the files."""
    if not as_list(treebanks):
        raise InputError("there is no treebank to train on. Name at least one CoNLL-U file.")
    parts, problems = [], []
    for paths in map(as_list, (treebanks, dev)):
        try:
            parts.append(_read_started(paths, recipe, lenient) if paths else [])
        except InputError as error:
            problems.append(str(error))
    if problems:
        raise InputError("\n".join(problems))
    return tuple(parts)


def origin_of(
    train: Sequence[Sentence], dev: Sequence[Sentence], recipe: Recipe, seed: int
) -> Origin:
    return Origin(
        seed=seed,
        sentences=len(train),
        data_sha256=digest((*train, "dev", *dev)),
        recipe_sha256=digest([recipe.model_dump_json()]),
    )


def digest(parts: Iterable[object]) -> str:
    hasher = hashlib.sha256()
    for part in parts:
        hasher.update(f"{part}\0".encode())
    return hasher.hexdigest()


def _read_started(paths: list[StrPath], recipe: Recipe, lenient: bool) -> list[Sentence]:
    """Leaves out the sentences that nobody has started on."""
    name, columns = ", ".join(map(display_name, paths)), recipe.heads.columns
    sentences = corpus.read_treebanks(paths, lenient=lenient)
    annotated = [sentence for sentence in sentences if is_annotated(sentence, columns)]
    if not annotated:
        raise InputError(f"{name}: no annotated sentence. Fill in some of {', '.join(columns)}.")
    if len(annotated) < len(sentences):
        log.info("%s: leaving out %d unannotated sentences", name, len(sentences) - len(annotated))
    return annotated
