"""This module declares the command `treeling crossval`."""

import json

import treeling
from treeling.cli import options


def crossval(
    treebanks: options.Treebanks,
    folds: options.Folds = 5,
    lexicon: options.Lexicon = None,
    recipe: options.Recipe = "quick",
    encoder: options.Encoder = None,
    seed: options.Seed = 0,
    assignments: options.Assignments = None,
    as_json: options.Json = False,
    labels: options.TrainedLabels = None,
    lenient: options.Lenient = False,
    device: options.Device = None,
) -> None:
    """Estimate a treebank's scores by k-fold cross-validation."""
    settings = options.settings_from(assignments)
    spreads = treeling.crossval(
        treebanks,
        folds,
        lexicon=lexicon,
        recipe=recipe,
        encoder=encoder,
        seed=seed,
        settings=settings,
        labels=labels,
        lenient=lenient,
    )
    if as_json:
        print(json.dumps(spreads))
        return
    print(f"{'Metric':<8}{'Mean':>7}{'SD':>7}   Folds")
    for metric, spread in spreads.items():
        scores = " ".join(f"{score:5.1f}" for score in spread["folds"])
        print(f"{metric:<8}{spread['mean']:7.2f}{spread['sd']:7.2f}   {scores}")
