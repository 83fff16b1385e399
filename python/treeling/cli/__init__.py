"""The `treeling` command. Each subcommand imports its library call late, to start quickly."""

import logging
import sys

import typer

from treeling.cli import bigram, evaluate
from treeling.errors import TreelingError
from treeling.progress import log

app = typer.Typer(
    help="Tagging and dependency parsing for languages that pretrained models have never seen.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.command()(evaluate.evaluate)
app.add_typer(bigram.app, name="bigram")


def main() -> None:
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    try:
        app(prog_name="treeling")
    except (TreelingError, OSError) as error:
        sys.exit(f"error: {error}")
