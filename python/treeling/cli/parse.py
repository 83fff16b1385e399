"""This module declares the command `treeling parse`."""

from typing import Annotated

import typer

import treeling
from treeling.cli import options


def parse(
    source: options.Source,
    model: options.Model = None,
    output: options.Output = None,
    keep: Annotated[
        bool, typer.Option("--keep", help="Leave the filled cells alone, and fill in the rest.")
    ] = False,
    confidence: Annotated[
        bool, typer.Option("--confidence", help="Write probabilities, and highlight the doubtful.")
    ] = False,
    lexicon: options.Lexicon = None,
    format: options.InputFormat = "auto",
    encoder: options.MovedEncoder = None,
    lenient: options.Lenient = False,
    force: options.Overwrite = False,
    device: options.Device = None,
    word_letters: options.WordLetters = "",
) -> None:
    """Tag and parse CoNLL-U or plain text, and write CoNLL-U."""
    treeling.load(model, encoder=encoder, lexicon=lexicon).parse_file(
        source,
        output,
        format=format,
        lenient=lenient,
        keep=keep,
        confidence=confidence,
        force=force,
    )
