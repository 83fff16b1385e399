"""This module declares the command `treeling evaluate`."""

import json
from typing import Annotated

import typer

import treeling
from treeling.cli import options

HEADINGS = {
    "all": "All words",
    "collapsed": "Words with collapsed letters",
    "other": "Words without them",
}


def evaluate(
    gold: Annotated[str, typer.Argument(help="The correct annotation, as CoNLL-U.")],
    system: Annotated[str, typer.Argument(help="A parser's output for the same text.")],
    as_json: options.Json = False,
    details: Annotated[
        bool,
        typer.Option("--details", help="Add confidence intervals, each relation, and confusions."),
    ] = False,
    partial: Annotated[
        bool, typer.Option("--partial", help="Leave blank gold cells out of the scores.")
    ] = False,
    by_collapse: Annotated[
        str | None,
        typer.Option(
            metavar="SCHEME", help="Also score words with and without letters that it collapses."
        ),
    ] = None,
    labels: options.ScoredLabels = "ud",
    lenient: options.Lenient = False,
) -> None:
    """Score a parse with the CoNLL 2018 metrics."""
    from treeling.scoring import f1_scores, score, score_by_collapse, table

    if details and by_collapse:
        raise typer.BadParameter("give --details or --by-collapse, not both.")
    if details:
        found = treeling.break_down(gold, system, partial=partial, lenient=lenient, labels=labels)
        print(json.dumps(found.to_json()) if as_json else found)
        return
    if by_collapse is None:
        scores = score(gold, system, partial=partial, lenient=lenient, labels=labels)
        print(json.dumps(f1_scores(scores)) if as_json else table(scores))
        return
    groups = score_by_collapse(
        gold, system, by_collapse, partial=partial, lenient=lenient, labels=labels
    )
    if as_json:
        print(json.dumps({group: f1_scores(scores) for group, scores in groups.items()}))
    else:
        print("\n\n".join(f"{HEADINGS[group]}\n{table(groups[group])}" for group in groups))
