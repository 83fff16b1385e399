"""`treeling.train`: from treebanks, and raw text if there is any, to a model folder."""

import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

from treeling import processes
from treeling.corpus import Sentence
from treeling.errors import InputError
from treeling.files import Paths, StrPath, as_list
from treeling.model.folder import MODEL
from treeling.parser import Parser, load
from treeling.progress import log
from treeling.recipes import DEFAULT_RECIPE, Recipe, load_recipe
from treeling.training.checkpoint import claim
from treeling.training.data import read_annotated
from treeling.training.supervised import fit_parser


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
) -> Parser:
    """Train a parser on CoNLL-U files, and save it to the folder `output` if one is given.

    With `dev`, the weights that score best on it are kept. With `raw`, the encoder is adapted to
    that text first, and kept as OUTPUT.encoder. `settings` changes the recipe, as in
    `{"training.steps": 100}`. `resume` goes on from the checkpoint of a stopped run, and `force`
    allows replacing a model or a checkpoint.
    """
    chosen = load_recipe(recipe, settings, encoder)
    data = read_annotated(chosen, treebanks, dev, watch, lenient=lenient)
    folder = None if output is None else Path(output)
    if resume and not folder:
        raise InputError("there is nothing to resume without an output folder. Name one.")
    with ExitStack() as stack:
        if as_list(raw):
            if folder:  # before the long part; a model that is there may be this very one
                MODEL.check_destination(folder, force=force or resume)
            place = (
                folder or Path(stack.enter_context(tempfile.TemporaryDirectory()), "model")
            ).resolve()
            adapted = place.with_name(f"{place.name}.encoder")
            chosen = _adapt_first(raw, data.dev, adapted, chosen, seed, resume=resume, force=force)
        origin = data.origin(chosen, seed)
        if not folder:
            return fit_parser(data, chosen, origin)
        if resume and (saved := MODEL.peek(folder)) and saved.origin == origin:
            log.info("%s is already trained", folder)
            return load(folder)
        checkpoints = stack.enter_context(claim(folder, MODEL, resume=resume, force=force))
        history = folder.resolve().with_name(f"{folder.resolve().name}.history.jsonl")
        parser = fit_parser(data, chosen, origin, checkpoints, history if watch else None)
        processes.on_first(lambda: parser.save(folder, force=force))
    log.info("Saved %s", folder)
    return parser


def _adapt_first(
    raw: Paths,
    dev: Sequence[Sentence],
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
        exclude=dev,
        resume=resume,
        force=force,
        reuse=True,
    )
    return recipe.with_encoder(name=str(adapted))
