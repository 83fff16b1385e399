from typing import Annotated

import typer

import treeling
from treeling.cli import options


def train(
    treebanks: options.Treebanks,
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="MODEL", help="The model folder to write.")
    ],
    dev: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE", help="Keep the weights that score best on this treebank."),
    ] = None,
    raw: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="Adapt the encoder to this text first.")
    ] = None,
    watch: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE|DIR", help="Score this as it learns, in MODEL.history.jsonl."),
    ] = None,
    recipe: options.Recipe = "quick",
    encoder: options.Encoder = None,
    seed: options.Seed = 0,
    assignments: options.Assignments = None,
    resume: options.Resume = False,
    force: options.Force = False,
    lenient: options.Lenient = False,
) -> None:
    """Train a tagger and parser on annotated sentences."""
    treeling.train(
        treebanks,
        output,
        dev=dev,
        raw=raw,
        watch=watch,
        recipe=recipe,
        encoder=encoder,
        seed=seed,
        settings=options.settings_from(assignments),
        resume=resume,
        force=force,
        lenient=lenient,
    )
