"""A run's way to its model folder."""

from collections.abc import Callable
from pathlib import Path

from treeling._util import distributed
from treeling._util.progress import log
from treeling.model.folder import MODEL, Provenance
from treeling.parser import Parser, load
from treeling.training.checkpoint import Checkpoints, claim


def keep_trained(
    learn: Callable[[Checkpoints | None, Path | None], Parser],
    origin: Provenance,
    folder: Path | None,
    *,
    resume: bool,
    force: bool,
) -> Parser:
    """`learn` gets the places for checkpoints and history. `resume` skips a finished run."""
    if not folder:
        return learn(None, None)
    if resume and (saved := MODEL.peek(folder)) and saved.origin == origin:
        log.info("%s is already trained", folder)
        return load(folder)
    with claim(folder, MODEL, resume=resume, force=force) as checkpoints:
        parser = learn(checkpoints, Path(f"{folder.resolve()}.history.jsonl"))
        distributed.run_on_main(lambda: parser.save(folder, force=force))
    log.info("Saved %s", folder)
    return parser
