"""`treeling.distill` trains a small model with no pretrained encoder on a large one's output."""

import tempfile
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from treeling._util import distributed
from treeling._util.files import Paths, StrPath, as_list
from treeling._util.hashes import digest
from treeling._util.progress import log
from treeling.augment.shards import Shards
from treeling.corpus import Labels, Segmenter
from treeling.errors import InputError
from treeling.model.folder import MODEL
from treeling.model.rows import with_xpos_tags
from treeling.parser import Parser, as_parser, load
from treeling.rawtext.filtering import sample_raw
from treeling.recipes import Recipe, load_recipe
from treeling.training.checkpoint import resumed_recipe, resumed_segmenter_version
from treeling.training.data import read_annotated
from treeling.training.finishing import finish_model
from treeling.training.fitting import fit_model
from treeling.training.languages import own_xpos_tags
from treeling.training.run import is_finished, open_run
from treeling.training.vector_cache import EncoderCache

__all__ = ["distill"]

FEW_WORDS = 20_000


def distill(
    raw: Paths,
    model: StrPath | Parser | None,
    output: StrPath | None = None,
    *,
    treebanks: Paths = None,
    dev: Paths = None,
    lexicon: Paths = None,
    recipe: StrPath | Recipe = "student",
    seed: int = 0,
    settings: Mapping[str, object] | None = None,
    labels: Labels | None = None,
    resume: bool = False,
    force: bool = False,
) -> Parser:
    """Train a student on the teacher `model`'s parses of raw text, and on `treebanks` if given.

    Only the teacher reads `lexicon`, and the student has its `labels`. The other options are those
    of `treeling.train`.
    """
    chosen, folder = load_recipe(recipe, settings), None if output is None else Path(output)
    if not as_list(raw):
        raise InputError("there is no raw text. Name at least one file.")
    if folder:
        MODEL.check_destination(folder, force=force or resume)
    if folder and resume:
        chosen = resumed_recipe(chosen, folder)
    teacher = as_parser(model, lexicon)
    if labels not in (None, taught := teacher.model.network.recipe.labels.scheme):
        raise InputError(f"the teacher has the labels '{taught}'. Leave out --labels {labels}.")
    chosen = load_recipe(chosen, labels=taught)
    data = read_annotated(chosen, treebanks, dev)
    if folder and resume:
        data = replace(data, segmenter_version=resumed_segmenter_version(folder))
    segmenter = teacher.segmenter or Segmenter.untrained(v1=data.segmenter_version == 1)
    raw_sentences = sample_raw(raw, chosen.raw.words, data.dev, segmenter)
    data = replace(data, raw=raw_sentences, teacher=teacher.model.summary)
    if (n_words := sum(map(len, data.raw))) < FEW_WORDS:
        log.warning("warning: a student learns little from %d words. Give 100,000.", n_words)

    provenance = data.provenance(chosen, seed)
    with_teacher = digest([provenance, teacher.identity()])
    provenance = provenance.model_copy(update={"data_sha256": with_teacher})
    if resume and is_finished(folder, provenance):
        return load(folder)
    cache = EncoderCache()
    with (
        tempfile.TemporaryDirectory() as scratch,
        open_run(folder, resume=resume, force=force) as run,
    ):
        shared_scratch = distributed.run_on_main(lambda: Path(scratch))
        place = run.checkpoints.folder if run.checkpoints else shared_scratch
        shards = Shards(place, teacher, with_arcs=False)
        labelled = [result.sentence for result in shards.read(shards.fill(data.raw, "labelling"))]
        with_labels = replace(data, train=[*data.train, labelled])
        fitted = fit_model(with_labels, chosen, provenance, cache, run)
        # As in `train`, a treebank of another language lends no XPOS.
        own_tags = set(teacher.model.network.vocabulary.labels.get("xpos", ()))
        if data.train:
            own_tags |= own_xpos_tags(data)
        network = with_xpos_tags(fitted.model.network, own_tags)
        fitted = fitted._replace(model=replace(fitted.model, network=network))
        student = finish_model(fitted, data, segmenter, cache)
        run.save(student)
        distributed.run_on_main(shards.clear)  # only now that the model is safe
    return Parser(student, fitted.history)
