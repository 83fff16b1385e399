from typing import Annotated

import typer

from treeling.cli import options
from treeling.cli.evaluate import Lenient
from treeling.corpus import Format

Source = Annotated[
    str, typer.Argument(metavar="INPUT", help="CoNLL-U or plain text; - is standard input.")
]
InputFormat = Annotated[Format, typer.Option(help="What INPUT is.")]


def translit(
    source: Source,
    scheme: Annotated[
        str, typer.Option(metavar="NAME|FILE", help="A shipped scheme such as ug, or your table.")
    ] = "general",
    output: options.Output = None,
    misc: Annotated[
        bool, typer.Option("--misc", help="Keep a treebank's forms, and add Translit= to MISC.")
    ] = False,
    format: InputFormat = "auto",
    lenient: Lenient = False,
) -> None:
    """Romanise text or a treebank."""
    from treeling.translit import romanize_file

    romanize_file(source, output, scheme, format=format, misc=misc, lenient=lenient)
