"""This module declares the command `treeling adapt`."""

from typing import Annotated

import typer

from treeling._util.progress import format_duration
from treeling.cli import options


def adapt(
    raw: options.RawText,
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="ENCODER", help="The folder to write.")
    ],
    recipe: options.Recipe = "quick",
    encoder: options.Encoder = None,
    scheme: Annotated[
        str | None, typer.Option(metavar="NAME|FILE", help="By default, one that fits the text.")
    ] = None,
    steps: Annotated[int | None, typer.Option(help="The most steps for each module.")] = None,
    minutes: Annotated[float | None, typer.Option(help="The most time for all training.")] = None,
    seed: options.Seed = 0,
    assignments: options.Assignments = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only estimate the time.")] = False,
    resume: options.Resume = False,
    force: options.Force = False,
    device: options.Device = None,
    word_letters: options.WordLetters = "",
) -> None:
    """Teach an encoder a language from raw text. The result is a valid --encoder."""
    from treeling import adapt

    given = {"adapt.scheme": scheme, "adapt.steps": steps, "adapt.minutes": minutes}
    settings = options.settings_from(assignments)
    settings |= {key: value for key, value in given.items() if value is not None}
    if dry_run:
        seconds = adapt.estimate_seconds(raw, recipe=recipe, encoder=encoder, settings=settings)
        print(f"Adapting would take about {format_duration(seconds)}.")
    else:
        adapt.adapt(
            raw,
            output,
            recipe=recipe,
            encoder=encoder,
            seed=seed,
            settings=settings,
            resume=resume,
            force=force,
        )
