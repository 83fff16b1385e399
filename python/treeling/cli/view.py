"""This module declares the command `treeling view`."""

from typing import Annotated, Literal

import typer

import treeling
from treeling.cli import options


def view(
    treebank: Annotated[str, typer.Argument(help="A CoNLL-U file; - is standard input.")],
    output: options.Output = None,
    format: Annotated[
        Literal["text", "html", "svg"] | None,
        typer.Option(help="How to draw.", show_default="by the output's name"),
    ] = None,
    gold: Annotated[
        str | None, typer.Option(metavar="FILE", help="Mark what differs from this annotation.")
    ] = None,
    only: Annotated[
        list[str] | None, typer.Option(metavar="SENT_ID", help="Draw just this sentence.")
    ] = None,
    scheme: options.FittingScheme = None,
    romanise: Annotated[bool, typer.Option(help="Show other scripts in Latin letters too.")] = True,
    lemmas: Annotated[bool, typer.Option("--lemmas", help="Show lemmas too.")] = False,
    features: Annotated[bool, typer.Option("--features", help="Show features too.")] = False,
    labels: options.ScoredLabels = "ud",
    lenient: options.Lenient = False,
    force: options.Overwrite = False,
) -> None:
    """Draw trees in the terminal, or as HTML or SVG."""
    treeling.view.draw(
        treebank,
        output,
        format=format,
        gold=gold,
        only=only or (),
        scheme=scheme,
        romanise=romanise,
        lemmas=lemmas,
        features=features,
        labels=labels,
        lenient=lenient,
        force=force,
    )
