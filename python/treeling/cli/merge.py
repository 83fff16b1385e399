"""This module declares the command `treeling merge`."""

from typing import Annotated

import typer

import treeling
from treeling.cli import options


def merge(
    corpus: Annotated[
        str, typer.Argument(metavar="CORPUS", help="The file that the batches were selected from.")
    ],
    batches: Annotated[
        list[str],
        typer.Argument(metavar="BATCH...", help="Corrected CoNLL-U files, or folders of them."),
    ],
    output: options.Output = None,
    format: options.InputFormat = "auto",
    lenient: options.Lenient = False,
    force: options.Overwrite = False,
) -> None:
    """Put corrected sentences back in the corpus, without the marks of a draft."""
    treeling.merge(corpus, batches, output or "-", format=format, lenient=lenient, force=force)
