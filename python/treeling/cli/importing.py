"""This module declares the command `treeling import`."""

from typing import Annotated

import typer

import treeling
from treeling.cli import options
from treeling.errors import InputError


def import_files(
    sources: Annotated[
        list[str], typer.Argument(metavar="FILE...", help="The texts; - is standard input.")
    ],
    output: options.Output = None,
    tiers: Annotated[
        list[str] | None,
        typer.Option(
            "--tier",
            metavar="ROLE=NAME",
            help="The tier, marker or column that holds the text, words, morphemes, gloss, class, "
            "translation, ref, speaker, start or end.",
        ),
    ] = None,
    model: Annotated[
        str | None,
        typer.Option("--model", "-m", metavar="MODEL", help="Cut plain text as this model does."),
    ] = None,
    format: options.InputFormat = "auto",
    force: options.Overwrite = False,
    word_letters: options.WordLetters = "",
) -> None:
    """Convert FLEx, ELAN, Toolbox, tables of examples or plain text to CoNLL-U."""
    choices: dict[str, str] = {}
    for assignment in tiers or ():
        role, equals, name = assignment.partition("=")
        if not equals or role in choices:
            raise InputError(
                f"--tier {assignment}: give each role once, as ROLE=NAME. "
                "NAME may have a * to mean the tiers of several speakers."
            )
        choices[role] = name
    treeling.import_files(sources, output, tiers=choices, model=model, format=format, force=force)
