"""This module declares the command `treeling analyze`."""

import json
from typing import Annotated

import typer

import treeling
from treeling.cli import options
from treeling.corpus.outputs import Destination


def analyze(
    source: options.Source,
    scheme: options.FittingScheme = None,
    encoder: Annotated[
        str | None,
        typer.Option(metavar="NAME|DIR", help="Also count this encoder's pieces in both scripts."),
    ] = None,
    as_json: options.Json = False,
    output: options.Output = None,
    format: options.InputFormat = "auto",
    lenient: options.Lenient = False,
    force: options.Overwrite = False,
    word_letters: options.WordLetters = "",
) -> None:
    """Show a corpus's scripts, what romanisation collapses, and how an encoder cuts it up."""
    destination = Destination(output, [source, scheme] if scheme else source, force=force)
    result = treeling.analyze(source, scheme, encoder, format=format, lenient=lenient)
    report = json.dumps(result.as_json(), ensure_ascii=False) if as_json else result.as_text()
    with destination.open() as file:
        file.write(f"{report}\n".encode())
