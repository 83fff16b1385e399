"""`treeling.train` makes a model from treebanks, and from raw text if there is any."""

import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from treeling._util.devices import using_device
from treeling._util.files import Paths, StrPath, as_list, can_be_reread
from treeling.corpus import Labels, Sentence
from treeling.errors import InputError
from treeling.lexicon import Lexicon
from treeling.model.folder import MODEL
from treeling.parser import Parser, load
from treeling.rawtext.filtering import sample_raw
from treeling.recipes import DEFAULT_RECIPE, Recipe, load_recipe
from treeling.training.checkpoint import resumed_recipe, resumed_segmenter_version
from treeling.training.data import read_annotated
from treeling.training.finishing import finish_model
from treeling.training.fitting import fit_model
from treeling.training.languages import learn_segmenter
from treeling.training.run import is_finished, open_run
from treeling.training.vector_cache import EncoderCache

__all__ = ["train"]


def train(
    treebanks: Paths,
    output: StrPath | None = None,
    *,
    dev: Paths = None,
    raw: Paths = None,
    watch: Paths = None,
    lexicon: Paths = None,
    recipe: StrPath | Recipe = DEFAULT_RECIPE,
    encoder: StrPath | None = None,
    seed: int = 0,
    settings: Mapping[str, object] | None = None,
    resume: bool = False,
    force: bool = False,
    labels: Labels | None = None,
    lenient: bool = False,
    device: str | None = None,
) -> Parser:
    """Train a parser on CoNLL-U files or folders, and save it to the folder `output` if given.

    With `dev`, the weights that score best on it are kept. `watch` is only scored, in
    OUTPUT.history.jsonl. The recipe says how `raw` text is used. `settings` changes the recipe, as
    in `{"training.steps": 100}`. `resume` goes on from the checkpoint of a stopped run, and `force`
    allows replacing a model or a checkpoint. `device` is a name as for `using_device`.
    `lexicon` names dictionaries, which the model reads and then holds.
    `labels="own"` takes tags, features and relations other than UD's as they are.
    """
    chosen = load_recipe(recipe, settings, encoder, labels)
    if not as_list(treebanks):
        raise InputError("there is no treebank to train on. Name at least one CoNLL-U file.")
    folder = None if output is None else Path(output)
    # A run that Treeling 0.1 began must go on with the very same sentences.
    is_from_0_1 = bool(folder and resume and resumed_segmenter_version(folder) == 1)
    data = read_annotated(chosen, treebanks, dev, watch, lenient=lenient, keep_copies=is_from_0_1)
    data = replace(data, lexicon=Lexicon.load(lexicon) or None)
    if resume and not folder:
        raise InputError("there is nothing to resume without an output folder. Name one.")
    if folder:  # before the long part; a model that is there may be this very one
        MODEL.check_destination(folder, force=force or resume)
    if folder and resume:
        chosen = resumed_recipe(chosen, folder)
    if is_from_0_1:
        data = replace(data, segmenter_version=1)
    segmenter = learn_segmenter(data, raw)

    with using_device(device), tempfile.TemporaryDirectory() as scratch:
        held_out = [*data.dev, *chain(*data.watched.values())]
        if as_list(raw) and _learns_from_raw_text(chosen):
            data = replace(data, raw=sample_raw(raw, chosen.raw.words, held_out, segmenter))
        if as_list(raw) and (chosen.raw.adapt or chosen.modules.required):
            if data.raw and not all(map(can_be_reread, as_list(raw))):
                raise InputError("this recipe reads the raw text twice. Name a file, not a stream.")
            place = (folder or Path(scratch, "model")).resolve()
            adapted = place.with_name(f"{place.name}.encoder")
            chosen = _adapt_first(raw, held_out, adapted, chosen, seed, resume=resume, force=force)

        provenance = data.provenance(chosen, seed)
        if resume and is_finished(folder, provenance):
            return load(folder)
        cache = EncoderCache()
        with open_run(folder, resume=resume, force=force) as run:
            fitted = fit_model(data, chosen, provenance, cache, run)
            model = finish_model(fitted, data, segmenter, cache)
            run.save(model)
    return Parser(model, fitted.history)


def _learns_from_raw_text(recipe: Recipe) -> bool:
    """Return whether the recipe has count vectors or self-training."""
    has_count_vectors = recipe.spelling.size and recipe.raw.vector_size
    return bool(has_count_vectors or recipe.raw.labelled_words)


def _adapt_first(
    raw: Paths,
    held_out: Sequence[Sentence],
    adapted: Path,
    recipe: Recipe,
    seed: int,
    *,
    resume: bool,
    force: bool,
) -> Recipe:
    """Adapt the language modules that the recipe reads, and return it with the new encoder."""
    from treeling.adapt import adapt  # imports `adapters`, which plain training does without

    modules: tuple[str, ...] = recipe.modules.required
    if recipe.modules.language == "auto":
        script = recipe.encoder.script
        modules = recipe.adapt.modules if script == "best" else (script,)
    settings = {"adapt.modules": modules}
    adapt(
        raw,
        adapted,
        recipe=recipe,
        settings=settings,
        seed=seed,
        exclude=held_out,
        resume=resume,
        force=force,
        reuse=True,
    )
    return recipe.with_encoder(name=str(adapted))
