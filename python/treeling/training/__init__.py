"""Training: treebanks in, a parser and its model folder out."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

from filelock import FileLock, Timeout

from treeling import corpus
from treeling.corpus import Sentence
from treeling.errors import InputError
from treeling.files import StrPath, display_name
from treeling.model import folder
from treeling.model.encoder.loading import absolute_name
from treeling.model.encoder.words import WordEncoder
from treeling.parser import Parser, load
from treeling.progress import log
from treeling.recipes import DEFAULT_RECIPE, Recipe, load_recipe
from treeling.recipes.settings import Strict
from treeling.training.checkpoint import Checkpoint
from treeling.training.supervised import annotated_only, fit_parser, origin_of

Treebanks: TypeAlias = StrPath | Sequence[StrPath]


class Job(Strict):
    settings: Recipe
    seed: int
    data: str
    encoder: str


def train(
    treebanks: Treebanks,
    output: StrPath | None = None,
    *,
    dev: Treebanks = (),
    recipe: StrPath = DEFAULT_RECIPE,
    encoder: StrPath | None = None,
    seed: int = 0,
    settings: Mapping[str, object] | None = None,
    resume: bool = False,
    force: bool = False,
) -> Parser:
    """Train a parser on CoNLL-U files, and save it to the folder `output` if one is given.

    With `dev`, the weights that score best on it are kept. `settings` changes the recipe, as in
    `{"training.steps": 100}`. `resume` goes on from the checkpoint of a stopped run, and `force`
    allows replacing a model or a checkpoint.
    """
    chosen = load_recipe(recipe, settings, encoder)
    chosen = chosen.with_encoder(absolute_name(chosen.encoder.name))
    train_set, dev_set = read_annotated(treebanks, dev)
    origin = origin_of(train_set, dev_set, seed)
    if output is None:
        if resume:
            raise InputError("there is nothing to resume without an output folder. Name one.")
        return fit_parser(train_set, dev_set, chosen, WordEncoder(chosen.encoder), origin)

    model = Path(output)
    with _claim(model) as checkpoint_path:
        if resume and _is_finished(model, chosen, origin):
            log.info("%s is already trained", model)
            return load(model)
        folder.check_destination(model, force=force)
        if checkpoint_path.exists() and not (resume or force):
            raise InputError(
                f"{checkpoint_path}: holds a stopped run. "
                "Add --resume to finish it, or --force to start again."
            )
        words = WordEncoder(chosen.encoder)
        if not resume:
            checkpoint_path.unlink(missing_ok=True)
        job = Job(settings=chosen, seed=seed, data=origin.data_sha256, encoder=words.identity)
        checkpoint = Checkpoint(checkpoint_path, job)
        parser = fit_parser(train_set, dev_set, chosen, words, origin, checkpoint)
        parser.save(model, force=force)
        checkpoint_path.unlink(missing_ok=True)
    log.info("Saved %s", model)
    return parser


def read_annotated(treebanks: Treebanks, dev: Treebanks = ()) -> tuple[list[Sentence], ...]:
    """Training and dev sentences. One error lists every problem in all the files."""
    groups = [
        [paths] if isinstance(paths, str | os.PathLike) else paths for paths in (treebanks, dev)
    ]
    if not groups[0]:
        raise InputError("there is no treebank to train on. Name at least one CoNLL-U file.")
    parts, problems = [], []
    for paths in groups:
        try:
            name = ", ".join(map(display_name, paths))
            parts.append(annotated_only(corpus.read_treebanks(paths), name) if paths else [])
        except InputError as error:
            problems.append(str(error))
    if problems:
        raise InputError("\n".join(problems))
    return tuple(parts)


def _is_finished(model: Path, recipe: Recipe, origin: folder.Origin) -> bool:
    if not (model / folder.MANIFEST).exists():
        return False
    manifest = folder.read_manifest(model)
    return (manifest.recipe, manifest.origin) == (recipe, origin)


@contextmanager
def _claim(model: Path) -> Iterator[Path]:
    """Keep other runs away from a model. Gives the place of its checkpoint."""
    place = model.resolve()
    lock = FileLock(place.parent / f".{place.name}.lock", blocking=False)
    try:
        lock.acquire()
    except Timeout as error:
        raise InputError(
            f"{model}: another run is training it. Wait for that one, or choose another folder."
        ) from error
    except OSError as error:
        raise InputError(
            f"{model}: cannot be written: {error.strerror}. Choose another folder."
        ) from error
    try:
        yield place.parent / f"{place.name}.checkpoint"
    finally:
        lock.release()
        Path(lock.lock_file).unlink(missing_ok=True)
