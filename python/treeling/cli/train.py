"""This module declares the command `treeling train`."""

from typing import Annotated

import typer

import treeling
from treeling.cli import options


def train(
    treebanks: options.Treebanks,
    output: options.NewModel,
    dev: options.Dev = None,
    raw: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="Learn from this unannotated text too.")
    ] = None,
    watch: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE|DIR", help="Score this as it learns, in MODEL.history.jsonl."),
    ] = None,
    lexicon: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE", help="A dictionary, which the model will then hold."),
    ] = None,
    recipe: options.Recipe = "quick",
    encoder: options.Encoder = None,
    seed: options.Seed = 0,
    assignments: options.Assignments = None,
    resume: options.Resume = False,
    force: options.Force = False,
    labels: options.TrainedLabels = None,
    lenient: options.Lenient = False,
    device: options.Device = None,
    word_letters: options.WordLetters = "",
) -> None:
    """Train a tagger and parser on annotated sentences."""
    treeling.train(
        treebanks,
        output,
        dev=dev,
        raw=raw,
        watch=watch,
        lexicon=lexicon,
        recipe=recipe,
        encoder=encoder,
        seed=seed,
        settings=options.settings_from(assignments),
        resume=resume,
        force=force,
        labels=labels,
        lenient=lenient,
    )
