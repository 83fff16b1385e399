"""This module declares the command `treeling select`."""

from functools import partial
from typing import Annotated

import typer

import treeling
from treeling.cli import options
from treeling.errors import InputError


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
    types: Annotated[
        int | None,
        typer.Option(metavar="N", help="Write a table of this many word forms to label instead."),
    ] = None,
    exclude: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE", help="Pass over these too, beside the model's own sentences."),
    ] = None,
    pool: Annotated[
        int, typer.Option(metavar="N", help="Choose among a sample of this many sentences.")
    ] = 5000,
    lexicon: options.Lexicon = None,
    format: options.InputFormat = "auto",
    encoder: options.MovedEncoder = None,
    force: options.Overwrite = False,
    device: options.Device = None,
    word_letters: options.WordLetters = "",
) -> None:
    """Pick the most useful sentences or word forms to annotate next."""
    if types is not None and (sentences, words) != (None, None):
        raise InputError("--types cannot go with --sentences or --words. Ask for one at a time.")
    job = (
        partial(treeling.select, sentences=sentences, words=words)
        if types is None
        else partial(treeling.select_types, types=types)
    )
    job(
        source,
        treeling.load(model, encoder=encoder),
        output or "-",
        exclude=exclude,
        pool=pool,
        format=format,
        force=force,
        lexicon=lexicon,
    )
