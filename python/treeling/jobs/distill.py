"""`treeling.distill`: a small model with no pretrained encoder, taught by a large one."""

import tempfile
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from treeling._util import distributed
from treeling._util.files import Paths, StrPath, as_list
from treeling._util.hashes import digest
from treeling._util.progress import log
from treeling.augment.shards import Shards
from treeling.errors import InputError
from treeling.model.folder import MODEL
from treeling.parser import Parser, load
from treeling.rawtext.filtering import sample_raw
from treeling.recipes import Recipe, load_recipe
from treeling.training.assess import assessed
from treeling.training.checkpoint import Checkpoints
from treeling.training.data import read_annotated
from treeling.training.output import keep_trained
from treeling.training.trainer import fit_parser

FEW_WORDS = 20_000


def distill(
    raw: Paths,
    model: StrPath | Parser | None,
    output: StrPath | None = None,
    *,
    treebanks: Paths = None,
    dev: Paths = None,
    recipe: StrPath | Recipe = "student",
    seed: int = 0,
    settings: Mapping[str, object] | None = None,
    resume: bool = False,
    force: bool = False,
) -> Parser:
    """Train a student on the teacher `model`'s parses of raw text, and on `treebanks` if given.

    The other options are those of `treeling.train`.
    """
    chosen, folder = load_recipe(recipe, settings), None if output is None else Path(output)
    if not as_list(raw):
        raise InputError("there is no raw text. Name at least one file.")
    if folder:
        MODEL.check_destination(folder, force=force or resume)
    data = read_annotated(chosen, treebanks, dev)
    teacher = model if isinstance(model, Parser) else load(model)
    data.segmenter, data.teacher = teacher.segmenter, teacher.model.summary
    data.raw = sample_raw(raw, chosen.raw.words, data.dev, data.segmenter)
    if (n_words := sum(map(len, data.raw))) < FEW_WORDS:
        log.warning("warning: a student learns little from %d words. Give 100,000.", n_words)
    origin = data.origin(chosen, seed)
    origin = origin.model_copy(update={"data_sha256": digest([origin, teacher.identity()])})

    with tempfile.TemporaryDirectory() as scratch:
        shards = Shards(distributed.run_on_main(lambda: Path(scratch)), teacher, with_arcs=False)

        def learn(checkpoints: Checkpoints | None, history: Path | None) -> Parser:
            shards.folder = checkpoints.folder if checkpoints else shards.folder
            labelled = [each.sentence for each in shards.read(shards.fill(data.raw, "labelling"))]
            taught = replace(data, train=[*data.train, labelled])
            student = fit_parser(taught, chosen, origin, checkpoints, history)
            return assessed(student, data, may_crossvalidate=False)

        student = keep_trained(learn, origin, folder, resume=resume, force=force)
        distributed.run_on_main(shards.clear)  # only now that the model is safe
    return student
