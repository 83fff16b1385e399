"""This module declares the command `treeling plot`."""

from typing import Annotated

import typer

import treeling
from treeling.cli import options
from treeling.experiments.pictures import check_picture

app = typer.Typer(help="Draw the pictures of the two papers.")

Metric = Annotated[str, typer.Option(help="UPOS, UFeats, Lemmas, UAS or LAS.")]
Picture = Annotated[
    str, typer.Option("--output", "-o", metavar="FILE", help="An .svg, .png or .pdf file.")
]


@app.command()
def gradients(
    raw: options.RawText,
    output: Picture,
    points: Annotated[int, typer.Option(help="How often to measure.")] = 10,
    recipe: options.Recipe = "quick",
    encoder: options.Encoder = None,
    seed: options.Seed = 0,
    assignments: options.Assignments = None,
    force: options.Overwrite = False,
    device: options.Device = None,
) -> None:
    """Train language modules, and show how far the two scripts' gradients agree."""
    from treeling.experiments import figures

    check_picture(output, raw, force=force)
    settings = options.settings_from(assignments)
    similarities = figures.gradient_similarity(
        raw, points=points, recipe=recipe, encoder=encoder, seed=seed, settings=settings
    )
    figures.plot_gradient_similarity(similarities, output, force=force)


@app.command()
def fusion(
    sentence: Annotated[str, typer.Argument(help="The sentence itself, in its own script.")],
    model: Annotated[str, typer.Option("--model", "-m", help="Trained with a fusion recipe.")],
    output: Picture,
    force: options.Overwrite = False,
    device: options.Device = None,
) -> None:
    """Show how much each layer takes from each script's module, piece by piece."""
    from treeling.experiments import figures

    figures.plot_fusion_weights(
        *figures.fusion_weights(treeling.load(model), sentence), output, force=force
    )


@app.command()
def curves(
    histories: Annotated[
        list[str], typer.Argument(metavar="HISTORY...", help="What train --watch wrote.")
    ],
    output: Picture,
    metric: Metric = "UAS",
    treebank: Annotated[list[str] | None, typer.Option(help="Draw this one only.")] = None,
    force: options.Overwrite = False,
) -> None:
    """Show scores by epoch: of one run's treebanks, or of several runs on each treebank."""
    from treeling.experiments.curves import plot_curves

    plot_curves(histories, output, metric=metric, treebanks=treebank or (), force=force)


@app.command()
def differences(
    baseline: Annotated[str, typer.Argument(metavar="BASELINE", help="A model.")],
    other: Annotated[str, typer.Argument(metavar="OTHER", help="The model to compare with it.")],
    treebanks: options.Treebanks,
    output: Picture,
    metric: Metric = "UAS",
    first: Annotated[
        list[str] | None, typer.Option(metavar="CODE", help="Set this language apart, on the left.")
    ] = None,
    force: options.Overwrite = False,
    device: options.Device = None,
) -> None:
    """Show what one model gains or loses against another, treebank by treebank."""
    from treeling.experiments import curves

    check_picture(output, treebanks, force=force)
    gains = curves.differences(baseline, other, treebanks, metric=metric)
    curves.plot_differences(gains, output, metric=metric, first=first or (), force=force)
    for name, gain in gains.items():
        print(f"{name}\t{gain:+.2f}")
