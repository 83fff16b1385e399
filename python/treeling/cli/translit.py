"""This module declares the command `treeling translit`."""

from typing import Annotated

import typer

from treeling.cli import options


def translit(
    source: options.Source,
    scheme: Annotated[
        str, typer.Option(metavar="NAME|FILE", help="A shipped scheme such as ug, or your table.")
    ] = "general",
    output: options.Output = None,
    misc: Annotated[
        bool, typer.Option("--misc", help="Keep a treebank's forms, and add Translit= to MISC.")
    ] = False,
    format: options.InputFormat = "auto",
    lenient: options.Lenient = False,
    force: options.Overwrite = False,
    word_letters: options.WordLetters = "",
) -> None:
    """Romanise text or a treebank."""
    from treeling.translit import romanize_file

    romanize_file(source, output, scheme, format=format, misc=misc, lenient=lenient, force=force)
