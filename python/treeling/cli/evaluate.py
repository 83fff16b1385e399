import json
from typing import Annotated

import typer


def evaluate(
    gold: Annotated[str, typer.Argument(help="The correct annotation, as CoNLL-U.")],
    system: Annotated[str, typer.Argument(help="A parser's output for the same text.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print F1 scores as JSON.")] = False,
    partial: Annotated[
        bool, typer.Option("--partial", help="Leave blank gold cells out of the scores.")
    ] = False,
    lenient: Annotated[
        bool, typer.Option("--lenient", help="Drop ranges of one word, such as 7-7.")
    ] = False,
) -> None:
    """Score a parse with the CoNLL 2018 metrics."""
    from treeling import scoring

    scores = scoring.score(gold, system, partial=partial, lenient=lenient)
    print(json.dumps(scoring.f1_scores(scores)) if as_json else scoring.table(scores))
