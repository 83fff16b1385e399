"""The `treeling` command. Each subcommand imports its library call late, to start quickly."""

import logging
import sys

import typer

from treeling.cli import (
    adapt,
    adapters,
    analyze,
    audit,
    augment,
    bigram,
    crossval,
    distill,
    evaluate,
    parse,
    plot,
    reproduce,
    select,
    serve,
    train,
    translit,
    view,
)
from treeling.errors import TreelingError
from treeling.progress import LogAboveBars, is_first_process, log

app = typer.Typer(
    help="Tagging and dependency parsing for languages that pretrained models have never seen.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (
    train.train,
    parse.parse,
    evaluate.evaluate,
    crossval.crossval,
    select.select,
    audit.audit,
    view.view,
    serve.serve,
    translit.translit,
    analyze.analyze,
    adapt.adapt,
    augment.augment,
    distill.distill,
):
    app.command()(command)
app.add_typer(adapters.app, name="adapters")
app.add_typer(bigram.app, name="bigram")
app.add_typer(plot.app, name="plot")
app.add_typer(reproduce.app, name="reproduce")


def main() -> None:
    log.addHandler(LogAboveBars())
    log.setLevel(logging.INFO if is_first_process() else logging.ERROR)
    try:
        app(prog_name="treeling")
    except (TreelingError, OSError) as error:
        sys.exit(f"error: {error}")
