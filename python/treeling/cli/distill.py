"""This module declares the command `treeling distill`."""

from typing import Annotated

import typer

import treeling
from treeling.cli import options


def distill(
    raw: options.RawText,
    output: options.NewModel,
    model: options.Model = None,
    treebank: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE", help="Learn from these annotated sentences too."),
    ] = None,
    dev: options.Dev = None,
    lexicon: options.Lexicon = None,
    recipe: options.Recipe = "student",
    seed: options.Seed = 0,
    assignments: options.Assignments = None,
    labels: options.TrainedLabels = None,
    resume: options.Resume = False,
    force: options.Force = False,
    encoder: options.MovedEncoder = None,
    device: options.Device = None,
    word_letters: options.WordLetters = "",
) -> None:
    """Train a small, fast model with no encoder, on another model's parses of raw text."""
    treeling.distill(
        raw,
        treeling.load(model, encoder=encoder) if encoder else model,
        output,
        treebanks=treebank,
        dev=dev,
        lexicon=lexicon,
        recipe=recipe,
        seed=seed,
        settings=options.settings_from(assignments),
        labels=labels,
        resume=resume,
        force=force,
    )
