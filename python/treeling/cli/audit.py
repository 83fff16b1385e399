"""This module declares the command `treeling audit`."""

import json
from typing import Annotated

import typer

import treeling
from treeling._util.progress import log
from treeling.cli import options


def audit(
    treebanks: options.Treebanks,
    folds: options.Folds = 5,
    threshold: Annotated[
        float, typer.Option(metavar="P", help="How likely a slip must be to be listed.")
    ] = 0.03,
    highlight: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Copy the sentences here, marked for ConlluEditor."),
    ] = None,
    recipe: options.Recipe = "quick",
    encoder: options.Encoder = None,
    seed: options.Seed = 0,
    assignments: options.Assignments = None,
    as_json: options.Json = False,
    force: options.Overwrite = False,
    lexicon: options.Lexicon = None,
    labels: options.TrainedLabels = None,
    lenient: options.Lenient = False,
    device: options.Device = None,
) -> None:
    """List likely annotation errors, the likeliest first."""
    from treeling.view.trees import printable

    suspects = treeling.audit(
        treebanks,
        folds,
        threshold=threshold,
        output=highlight,
        force=force,
        recipe=recipe,
        encoder=encoder,
        seed=seed,
        settings=options.settings_from(assignments),
        lexicon=lexicon,
        labels=labels,
        lenient=lenient,
    )
    log.info("Found %d cells to check", len(suspects))
    if as_json:
        print(json.dumps([suspect._asdict() for suspect in suspects]))
        return
    for file, line, _, word, form, column, annotated, suggested, confidence, reason in suspects:
        guess = f", perhaps {suggested}" if suggested else ""
        doubt = f"{column} is {annotated}{guess} ({confidence:.0%})"
        print(printable(f"{file}:{line}: {doubt}: word {word}, {form}: {reason}"))
