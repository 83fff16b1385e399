"""This module declares the options that several commands share."""

from typing import Annotated

import typer

import treeling
from treeling.corpus import Format, Labels, using_word_letters


def _use_device(context: typer.Context, name: str | None) -> str | None:
    """Keep to the named device until the command ends."""
    if name is not None:
        context.with_resource(treeling.using_device(name))
    return name


def _use_word_letters(context: typer.Context, letters: str) -> str:
    """Take the characters for letters until the command ends."""
    context.with_resource(using_word_letters(letters))
    return letters


WordLetters = Annotated[
    str,
    typer.Option(
        metavar="CHARS",
        callback=_use_word_letters,
        help="Marks that are letters in this language, such as '!=:'. Text is never cut at them.",
        show_default=False,
    ),
]
Device = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        callback=_use_device,
        help="auto, cpu, cuda, cuda:N or mps.",
        show_default="auto",
    ),
]
Treebanks = Annotated[
    list[str],
    typer.Argument(metavar="TREEBANK...", help="Annotated CoNLL-U files, or folders of them."),
]
Recipe = Annotated[str, typer.Option(metavar="NAME|FILE", help="A recipe, or a TOML file.")]
Encoder = Annotated[
    str | None,
    typer.Option(metavar="NAME|DIR", help="A BERT-like encoder, in place of the recipe's."),
]
MovedEncoder = Annotated[
    str | None,
    typer.Option(metavar="NAME|DIR", help="Where the model's encoder is, if it has moved."),
]
Lexicon = Annotated[
    list[str] | None,
    typer.Option(metavar="FILE", help="A dictionary: LIFT, Toolbox, CSV or TSV."),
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
RawText = Annotated[
    list[str], typer.Argument(metavar="RAW...", help="Text files, or WikiExtractor's folders.")
]
Resume = Annotated[bool, typer.Option("--resume", help="Finish a stopped run.")]
Force = Annotated[bool, typer.Option("--force", help="Replace what an earlier run wrote.")]
Overwrite = Annotated[
    bool, typer.Option("--force", help="Replace the output even if it holds a person's work.")
]
Model = Annotated[
    str | None,
    typer.Option(
        "--model",
        "-m",
        metavar="MODEL",
        help="A model folder, or a name on the Hugging Face Hub.",
        show_default="the starter model",
    ),
]
NewModel = Annotated[
    str, typer.Option("--output", "-o", metavar="MODEL", help="The model folder to write.")
]
Dev = Annotated[
    list[str] | None,
    typer.Option(metavar="FILE|DIR", help="Keep the weights that score best on this treebank."),
]
Source = Annotated[
    str, typer.Argument(metavar="INPUT", help="CoNLL-U or plain text; - is standard input.")
]
InputFormat = Annotated[
    Format,
    typer.Option(
        help="What the input is. Text may have a sentence a line (lines), also be tokenised "
        "(words), or have a word a line (vertical)."
    ),
]
FittingScheme = Annotated[
    str | None,
    typer.Option(metavar="NAME|FILE", help="By default, the shipped scheme that fits."),
]
Folds = Annotated[int, typer.Option("--folds", "-k", metavar="K", help="How many folds.")]
_LABELS = "Whose tags and relations these are: UD's, or others that count whole, such as SUD's."
TrainedLabels = Annotated[Labels | None, typer.Option(help=_LABELS, show_default="ud")]
ScoredLabels = Annotated[Labels, typer.Option(help=_LABELS)]
Lenient = Annotated[bool, typer.Option("--lenient", help="Drop ranges of one word, such as 7-7.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, not a table.")]


def settings_from(assignments: list[str] | None) -> dict[str, object]:
    """Return the settings that the `--set KEY=VALUE` options give."""
    from treeling.recipes import parse_assignment

    return dict(map(parse_assignment, assignments or ()))
