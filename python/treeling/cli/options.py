"""Options that several commands share."""

from typing import Annotated

import typer

Treebanks = Annotated[
    list[str], typer.Argument(metavar="TREEBANK...", help="Annotated CoNLL-U files.")
]
Recipe = Annotated[str, typer.Option(metavar="NAME|FILE", help="A recipe, or a TOML file.")]
Encoder = Annotated[
    str | None,
    typer.Option(metavar="NAME|DIR", help="A BERT-like encoder, in place of the recipe's."),
]
Seed = Annotated[int, typer.Option(metavar="N", help="The same seed gives the same model.")]
Assignments = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change one setting of the recipe."),
]
Output = Annotated[
    str | None,
    typer.Option("--output", "-o", metavar="FILE", help="Write here, not to standard output."),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, not a table.")]


def settings_from(assignments: list[str] | None) -> dict[str, object]:
    from treeling.recipes import parse_assignment

    return dict(map(parse_assignment, assignments or ()))
