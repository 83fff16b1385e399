"""This module declares the command `treeling bigram`."""

from typing import Annotated

import typer

from treeling._util.files import check_output
from treeling.cli import options

app = typer.Typer(
    help="Learn word-to-word dependency probabilities by Inside-Outside, and parse with them.",
    no_args_is_help=True,
)


@app.command()
def fit(
    inputs: Annotated[list[str], typer.Argument(help="Parsed CoNLL-U, or text.")],
    output: Annotated[str, typer.Option("--output", "-o", help="The table to write.")],
    iterations: Annotated[int, typer.Option(help="With 0, the trees are only counted.")] = 10,
    smoothing: Annotated[float, typer.Option(help="Weight of the back-off, in counts.")] = 0.1,
    uniform: Annotated[bool, typer.Option("--uniform", help="Ignore the input's heads.")] = False,
    leave_one_out: Annotated[
        bool, typer.Option("--leave-one-out", help="Judge a sentence by the others' counts only.")
    ] = False,
    format: options.InputFormat = "auto",
    lenient: options.Lenient = False,
    force: options.Overwrite = False,
    word_letters: options.WordLetters = "",
) -> None:
    """Learn a table, starting from the input's trees, or uniformly if it has none."""
    from treeling import bigram

    bigram.fit_files(
        inputs,
        output,
        format=format,
        lenient=lenient,
        uniform=uniform,
        iterations=iterations,
        smoothing=smoothing,
        leave_one_out=leave_one_out,
        force=force,
    )


@app.command()
def parse(
    source: options.Source,
    table: Annotated[
        str, typer.Option("--table", "--model", "-m", help="What `bigram fit` wrote.")
    ],
    output: options.Output = None,
    format: options.InputFormat = "auto",
    lenient: options.Lenient = False,
    force: options.Overwrite = False,
    word_letters: options.WordLetters = "",
) -> None:
    """Give each sentence its most probable projective tree."""
    from treeling import bigram

    check_output(output, table)
    bigram.parse_file(
        bigram.Table.load(table), source, output, format=format, lenient=lenient, force=force
    )
