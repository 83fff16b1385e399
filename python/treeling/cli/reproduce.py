from typing import Annotated

import typer

from treeling.cli import options

app = typer.Typer(help="Run a paper's experiments, and print our figures beside its own.")


@app.command()
def scriptmix(
    treebanks: Annotated[str, typer.Option(metavar="DIR", help="UD treebanks, at any depth.")],
    raw: Annotated[
        str, typer.Option(metavar="DIR", help="ug.txt or a folder ug, and so on for each language.")
    ],
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="DIR", help="Keeps all finished work.")
    ],
    language: Annotated[list[str] | None, typer.Option(help="ug, cu, bxr, myv or am.")] = None,
    recipe: Annotated[list[str] | None, typer.Option(help="A row of the tables.")] = None,
    shots: Annotated[list[str] | None, typer.Option(help="16, 32 or full.")] = None,
    metric: Annotated[list[str] | None, typer.Option(help="UPOS or LAS.")] = None,
    runs: Annotated[int | None, typer.Option(min=1, help="The most seeds or folds.")] = None,
    encoder: options.Encoder = None,
    assignments: options.Assignments = None,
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
