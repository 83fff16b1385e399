from typing import Annotated

import typer

import treeling
from treeling.cli import options
from treeling.corpus import Format


def parse(
    source: Annotated[
        str, typer.Argument(metavar="INPUT", help="CoNLL-U or plain text; - is standard input.")
    ],
    model: Annotated[
        str, typer.Option("--model", "-m", metavar="MODEL", help="A folder that train wrote.")
    ],
    output: options.Output = None,
    format: Annotated[
        Format, typer.Option(help="What INPUT is; lines is text with a sentence a line.")
    ] = "auto",
    encoder: Annotated[
        str | None,
        typer.Option(metavar="NAME|DIR", help="Where the model's encoder is, if it has moved."),
    ] = None,
) -> None:
    """Tag and parse CoNLL-U or plain text, and write CoNLL-U."""
    treeling.load(model, encoder=encoder).parse_file(source, output, format=format)
