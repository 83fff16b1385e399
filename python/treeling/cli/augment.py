"""This module declares the command `treeling augment`."""

from typing import Annotated, Literal

import typer

import treeling
from treeling._util.files import StrPath, split_name
from treeling.cli import options


def augment(
    raw: Annotated[
        list[str],
        typer.Argument(
            metavar="RAW...",
            help="Text files or folders, each named after its language, or as LANGUAGE=PATH.",
        ),
    ],
    model: options.Model = None,
    output: options.Output = None,
    method: Annotated[
        Literal["self", "unsup", "anchored"] | None,
        typer.Option(help="How the trees are made.", show_default="anchored"),
    ] = None,
    sentences: Annotated[
        int, typer.Option(min=0, metavar="N", help="How many of each language; 0 is all.")
    ] = 300,
    read: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Use only the first N of each language.")
    ] = None,
    exclude: Annotated[
        list[str] | None, typer.Option(metavar="FILE|DIR", help="Keep these sentences out.")
    ] = None,
    summary: Annotated[
        str | None, typer.Option(metavar="FILE", help="Write the counts here too, as JSON.")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="Chooses the sample.")] = 0,
    lexicon: options.Lexicon = None,
    format: options.InputFormat = "auto",
    encoder: options.MovedEncoder = None,
    force: options.Overwrite = False,
    device: options.Device = None,
    word_letters: options.WordLetters = "",
) -> None:
    """Make a model-labelled treebank from raw text.

    The same command goes on where it was stopped.
    """
    from treeling import augment

    languages: dict[str, list[StrPath]] = {}
    for argument in raw:
        name, named_path = split_name(argument)
        found = [(name, named_path)] if name else augment.languages_in(argument, format)
        for language, path in found:
            languages.setdefault(language, []).append(path)
    augment.augment(
        languages,
        treeling.load(model, encoder=encoder) if encoder else model,
        output,
        method=method or augment.DEFAULT_METHOD,
        sentences=sentences,
        read=read,
        exclude=exclude,
        summary=summary,
        seed=seed,
        lexicon=lexicon,
        format=format,
        force=force,
    )
