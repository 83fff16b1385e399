from typing import Annotated

import typer

import treeling
from treeling import corpus
from treeling.cli import options
from treeling.files import refuse_overwriting


def select(
    source: options.Source,
    model: options.Model = None,
    output: options.Output = None,
    sentences: Annotated[
        int | None,
        typer.Option("--sentences", "-n", metavar="N", help="How many.", show_default="32"),
    ] = None,
    words: Annotated[
        int | None, typer.Option(metavar="N", help="Stop at this many words instead.")
    ] = None,
    exclude: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE", help="Pass over these too, beside the model's own sentences."),
    ] = None,
    pool: Annotated[
        int, typer.Option(metavar="N", help="Choose among a sample of this many sentences.")
    ] = 5000,
    format: options.InputFormat = "auto",
    force: options.Force = False,
) -> None:
    """Pick the most useful sentences to annotate next, and parse them."""
    refuse_overwriting(output, [source, *(exclude or ())], force=force)
    chosen = treeling.select(
        source, model, sentences=sentences, words=words, exclude=exclude, pool=pool, format=format
    )
    corpus.write(chosen, output)
