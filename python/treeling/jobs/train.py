"""`treeling.train`: from treebanks, and raw text if there is any, to a model folder."""

import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from itertools import chain
from pathlib import Path

from treeling._util.devices import using_device
from treeling._util.files import Paths, StrPath, as_list, can_be_reread
from treeling.corpus import Sentence
from treeling.errors import InputError
from treeling.model.folder import MODEL
from treeling.parser import Parser
from treeling.rawtext.filtering import sample_raw
from treeling.recipes import DEFAULT_RECIPE, Recipe, load_recipe
from treeling.training.assess import assessed
from treeling.training.checkpoint import Checkpoints
from treeling.training.data import read_annotated
from treeling.training.languages import learn_segmenter
from treeling.training.output import keep_trained
from treeling.training.self_training import self_train
from treeling.training.trainer import fit_parser


def train(
    treebanks: Paths,
    output: StrPath | None = None,
    *,
    dev: Paths = None,
    raw: Paths = None,
    watch: Paths = None,
    recipe: StrPath | Recipe = DEFAULT_RECIPE,
    encoder: StrPath | None = None,
    seed: int = 0,
    settings: Mapping[str, object] | None = None,
    resume: bool = False,
    force: bool = False,
    lenient: bool = False,
    device: str | None = None,
) -> Parser:
    """Train a parser on CoNLL-U files or folders, and save it to the folder `output` if given.

    With `dev`, the weights that score best on it are kept. `watch` is only scored, in
    OUTPUT.history.jsonl. The recipe says how `raw` text is used. `settings` changes the recipe, as
    in `{"training.steps": 100}`. `resume` goes on from the checkpoint of a stopped run, and `force`
    allows replacing a model or a checkpoint. `device` is a name as for `using_device`.
    """
    chosen = load_recipe(recipe, settings, encoder)
    if not as_list(treebanks):
        raise InputError("there is no treebank to train on. Name at least one CoNLL-U file.")
    data = read_annotated(chosen, treebanks, dev, watch, lenient=lenient)
    data.segmenter = learn_segmenter(data)
    folder = None if output is None else Path(output)
    if resume and not folder:
        raise InputError("there is nothing to resume without an output folder. Name one.")
    with using_device(device), ExitStack() as stack:
        if folder:  # before the long part; a model that is there may be this very one
            MODEL.check_destination(folder, force=force or resume)
        held_out = [*data.dev, *chain(*data.watched.values())]
        counts_words = chosen.spelling.size and chosen.raw.vector_size
        if as_list(raw) and (counts_words or chosen.raw.labelled_words):
            data.raw = sample_raw(raw, chosen.raw.words, held_out, data.segmenter)
        if as_list(raw) and (chosen.raw.adapt or chosen.modules.required):
            if data.raw and not all(map(can_be_reread, as_list(raw))):
                raise InputError("this recipe reads the raw text twice. Name a file, not a stream.")
            place = (
                folder or Path(stack.enter_context(tempfile.TemporaryDirectory()), "model")
            ).resolve()
            adapted = place.with_name(f"{place.name}.encoder")
            chosen = _adapt_first(raw, held_out, adapted, chosen, seed, resume=resume, force=force)
        origin = data.origin(chosen, seed)

        def learn(checkpoints: Checkpoints | None, history: Path | None) -> Parser:
            parser = fit_parser(data, chosen, origin, checkpoints, history, rounds=self_train)
            return assessed(parser, data)

        return keep_trained(learn, origin, folder, resume=resume, force=force)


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
    """Train just the language modules that the recipe reads. Returns it with the new encoder."""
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
