"""This module declares the command `treeling adapters`."""

from typing import Annotated, Literal

import typer

from treeling.cli import options

app = typer.Typer(help="Move language modules to and from AdapterHub's format.")

Folder = Annotated[str, typer.Option("--output", "-o", metavar="DIR", help="The folder to write.")]


@app.command("export")
def export_modules(
    encoder: Annotated[str, typer.Argument(help="An adapted encoder.")], output: Folder
) -> None:
    """Write each language module as an adapter, with the embeddings that it needs."""
    from treeling.model.encoder import hub

    hub.export_modules(encoder, output)


@app.command("import")
def import_module(
    adapter: Annotated[str, typer.Argument(help="A folder with adapter_config.json.")],
    encoder: Annotated[
        str, typer.Option(metavar="NAME|DIR", help="The encoder that it was trained in.")
    ],
    output: Folder,
    module: Annotated[
        Literal["original", "latin", "dual"], typer.Option(help="The script that it reads.")
    ] = "original",
    scheme: Annotated[
        str | None, typer.Option(metavar="NAME|FILE", help="How its text was romanised.")
    ] = None,
    force: options.Force = False,
) -> None:
    """Write an adapted encoder that has this adapter as a language module."""
    from treeling.model.encoder import hub

    hub.import_module(adapter, encoder, output, name=module, scheme=scheme, force=force)
