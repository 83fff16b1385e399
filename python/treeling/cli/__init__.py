"""This package is the `treeling` command. Subcommands import their work late, to start quickly."""

import atexit
import gc
import logging
import os
import re
import signal
import sys
from io import TextIOWrapper
from typing import Annotated, cast

import typer

import treeling
from treeling._util.files import describe_failure
from treeling._util.progress import LogAboveBars, discard, is_main_process, log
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
    importing,
    merge,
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

__all__ = ["app", "main"]

COLLECT_AFTER_OBJECTS = 200_000
_NO_MEMORY = re.compile("out of memory|allocate memory|not enough memory|bad_alloc")

app = typer.Typer(
    help="Tagging and dependency parsing for languages that pretrained models have never seen.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.command("import")(importing.import_files)
for command in (
    train.train,
    parse.parse,
    evaluate.evaluate,
    crossval.crossval,
    select.select,
    merge.merge,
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


def _print_version(is_requested: bool) -> None:
    if is_requested:
        print(f"treeling {treeling.__version__}")
        raise typer.Exit


@app.callback()
def _global_options(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Show the version and exit."
        ),
    ] = False,
) -> None:
    """Declare the options that come before a command's name."""


def main() -> None:
    """Run the command line, and exit with its status."""
    # Windows has a code page, and a file's name need not be UTF-8.
    cast(TextIOWrapper, sys.stdout).reconfigure(encoding="utf-8", errors="backslashreplace")
    log.addHandler(LogAboveBars())
    log.setLevel(logging.INFO if is_main_process() else logging.ERROR)
    # Being asked to stop is like Ctrl-C: half-written files are cleared away.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    # Importing torch makes a million objects. Collecting among them costs a second or two,
    gc.set_threshold(COLLECT_AFTER_OBJECTS)
    # and so does taking them apart. This runs after the handlers that libraries will add.
    status = 1
    atexit.register(lambda: os._exit(status))
    status = _run()
    sys.exit(status)


def _run() -> int:
    try:
        try:
            app(prog_name="treeling")
        finally:
            sys.stdout.flush()
    except SystemExit as stop:
        return int(stop.code or 0)
    except BrokenPipeError:
        discard(sys.stdout)
    except OSError as error:
        discard(sys.stdout)
        log.error("error: %s", describe_failure(error))
    except (MemoryError, RuntimeError) as error:  # torch raises the second
        if not isinstance(error, MemoryError) and not _NO_MEMORY.search(str(error)):
            raise
        log.error("error: out of memory. Give the input in parts, or use smaller settings.")
    except TreelingError as error:
        log.error("error: %s", error)
    return 1
