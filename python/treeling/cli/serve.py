"""This module declares the command `treeling serve`."""

from typing import Annotated

import typer

import treeling
from treeling.cli import options


def serve(
    models: Annotated[
        list[str] | None,
        typer.Option(
            "--model",
            "-m",
            metavar="[NAME=]MODEL",
            help="A model to offer; the first is the default.",
            show_default="the starter model",
        ),
    ] = None,
    host: Annotated[str, typer.Option(help="Others can connect if it is 0.0.0.0.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(help="0 takes any free one.")] = 8000,
    lexicon: options.Lexicon = None,
    encoder: options.MovedEncoder = None,
    device: options.Device = None,
    word_letters: options.WordLetters = "",
) -> None:
    """Offer a web page, and UDPipe's REST API."""
    treeling.serve(models, host=host, port=port, encoder=encoder, lexicon=lexicon)
