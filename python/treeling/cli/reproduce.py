"""This module declares the command `treeling reproduce`."""

from typing import Annotated

import typer

from treeling._util.progress import is_main_process
from treeling.cli import options

app = typer.Typer(help="Run a paper's experiments, and print our figures beside its own.")

RawFolder = Annotated[
    str, typer.Option(metavar="DIR", help="Holds CODE.txt, or a folder CODE, for each language.")
]
WorkFolder = Annotated[
    str, typer.Option("--output", "-o", metavar="DIR", help="Keeps all finished work.")
]


@app.command()
def scriptmix(
    treebanks: Annotated[str, typer.Option(metavar="DIR", help="UD treebanks, at any depth.")],
    raw: RawFolder,
    output: WorkFolder,
    language: Annotated[list[str] | None, typer.Option(help="ug, cu, bxr, myv or am.")] = None,
    recipe: Annotated[list[str] | None, typer.Option(help="A row of the tables.")] = None,
    shots: Annotated[list[str] | None, typer.Option(help="16, 32 or full.")] = None,
    metric: Annotated[list[str] | None, typer.Option(help="UPOS or LAS.")] = None,
    runs: Annotated[int | None, typer.Option(min=1, help="The most seeds or folds.")] = None,
    encoder: options.Encoder = None,
    assignments: options.Assignments = None,
    device: options.Device = None,
) -> None:
    """Tables 3 to 6. Repeat an option to choose several; leave it out for all.

    The same command goes on where it was stopped.
    """
    from treeling.experiments.scriptmix import format_tables, reproduce

    results = reproduce(
        treebanks,
        raw,
        output,
        languages=language or (),
        recipes=recipe or (),
        shots=shots or (),
        metrics=metric or (),
        runs=runs,
        encoder=encoder,
        settings=options.settings_from(assignments),
    )
    print(format_tables(results))


@app.command()
def udify(
    treebanks: Annotated[list[str], typer.Option(metavar="DIR", help="A UD release, or a part.")],
    raw: RawFolder,
    output: WorkFolder,
    method: Annotated[
        list[str] | None, typer.Option(help="self, unsup, unsup+ or anchored.")
    ] = None,
    language: Annotated[list[str] | None, typer.Option(help="One of the paper's 11 codes.")] = None,
    runs: Annotated[int, typer.Option(min=1, help="How many seeds.")] = 1,
    other_sentences: Annotated[
        int | None, typer.Option(min=1, help="The most of each treebank in another language.")
    ] = None,
    raw_sentences: Annotated[
        int | None, typer.Option(min=1, help="The most of each language's raw text.")
    ] = None,
    recipe: options.Recipe = "udify",
    encoder: options.Encoder = None,
    assignments: options.Assignments = None,
    device: options.Device = None,
) -> None:
    """Tables 2 and 3. Repeat an option to choose several; leave it out for the paper's.

    The same command goes on where it was stopped.
    """
    from treeling.experiments.udify import format_tables, reproduce

    results = reproduce(
        treebanks,
        raw,
        output,
        methods=method or (),
        languages=language or (),
        runs=runs,
        other_sentences=other_sentences,
        raw_sentences=raw_sentences,
        recipe=recipe,
        encoder=encoder,
        settings=options.settings_from(assignments),
    )
    if is_main_process():
        print(format_tables(results))
