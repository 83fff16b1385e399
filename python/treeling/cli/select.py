"""This module declares the command `treeling select`."""

from typing import Annotated

import typer

import treeling
from treeling.cli import options


def select(
    source: options.Source,
    model: options.Model = None,
    output: options.Output = None,
    sentences: Annotated[
        int | None,
        typer.Option("--sentences", "-n", metavar="N", help="How many.", show_default="32"),
    ] = None,
    words: Annotated[
        int | None, typer.Option(metavar="N", help="Stop at this many words instead.")
    ] = None,
    exclude: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE", help="Pass over these too, beside the model's own sentences."),
    ] = None,
    pool: Annotated[
        int, typer.Option(metavar="N", help="Choose among a sample of this many sentences.")
    ] = 5000,
    format: options.InputFormat = "auto",
    encoder: options.MovedEncoder = None,
    force: options.Force = False,
    device: options.Device = None,
) -> None:
    """Pick the most useful sentences to annotate next, and parse them."""
    treeling.select(
        source,
        treeling.load(model, encoder=encoder),
        output or "-",
        sentences=sentences,
        words=words,
        exclude=exclude,
        pool=pool,
        format=format,
        force=force,
    )
