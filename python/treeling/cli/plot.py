from typing import Annotated

import typer

import treeling
from treeling.cli import options

app = typer.Typer(help="Draw the pictures of the ScriptMix paper.")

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
) -> None:
    """Train language modules, and show how far the two scripts' gradients agree."""
    from treeling.experiments import figures

    figures.picture_format(output)  # before the long part
    settings = options.settings_from(assignments)
    similarities = figures.gradient_similarity(
        raw, points=points, recipe=recipe, encoder=encoder, seed=seed, settings=settings
    )
    figures.plot_gradient_similarity(similarities, output)


@app.command()
def fusion(
    sentence: Annotated[str, typer.Argument(help="The sentence itself, in its own script.")],
    model: options.Model,
    output: Picture,
) -> None:
    """Show how much each layer takes from each script's module, piece by piece."""
    from treeling.experiments import figures

    figures.plot_fusion_weights(*figures.fusion_weights(treeling.load(model), sentence), output)
