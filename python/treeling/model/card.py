"""A model folder's README.md, in the form of a Hugging Face model card."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from pydantic import Field

from treeling.corpus import COLUMN_NAMES
from treeling.model.labels import Vocabulary
from treeling.recipes import Recipe, flatten
from treeling.recipes.settings import Strict


class TreebankSize(Strict):
    name: str
    sentences: int
    words: int


class Record(Strict):
    """What a model learned from, and how it scored."""

    treebanks: tuple[TreebankSize, ...] = ()
    raw_words: int = 0
    is_from_starter: bool = False
    scores: dict[str, dict[str, float]] = Field(default_factory=dict)  # by data, and by metric
    fingerprints: tuple[int, ...] = ()  # of the annotated sentences, which `select` passes over


def write_card(recipe: Recipe, vocabulary: Vocabulary, record: Record, seed: int) -> str:
    # A local folder's path is the user's own affair, and a card gets published.
    settings = {
        key: Path(value).name if isinstance(value, str) and Path(value).is_absolute() else value
        for key, value in flatten(recipe.model_dump(mode="json", exclude={"adapt"}))
    }
    columns = [COLUMN_NAMES[column] for column in vocabulary.labels]
    columns += ["HEAD"] * vocabulary.has_trees
    encoder = (
        f"the encoder {_text(settings['encoder.name'])}" if recipe.encoder.depths else "no encoder"
    )
    lines = [
        *("---", "library_name: treeling", "pipeline_tag: token-classification"),
        *("tags: [universal-dependencies, dependency-parsing]", "---", ""),
        *("# A Treeling model", ""),
        f"It cuts text into sentences and words, and predicts {', '.join(columns)}.",
        f"It uses {encoder}.",
        *("", "```sh", "treeling parse text.txt --model THIS_FOLDER_OR_ITS_HUB_NAME", "```", ""),
        *("## Data", "", *_data(record), ""),
        *("## Scores", "", *_scores(record), ""),
        *("## Recipe", "", f"The seed was {seed}.", "", "```toml"),
        *(f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in settings.items()),
        "```",
    ]
    return "\n".join(lines) + "\n"


def _data(record: Record) -> Iterator[str]:
    yield from ("| treebank | sentences | words |", "|---|---|---|")
    for treebank in record.treebanks:
        yield f"| {_text(treebank.name)} | {treebank.sentences:,} | {treebank.words:,} |"
    if record.raw_words:
        yield f"\nIt also read {record.raw_words:,} words of raw text."
    if record.is_from_starter:
        yield "\nIt derives from Treeling's starter model, which is under CC BY-SA 4.0."


def _scores(record: Record) -> Iterator[str]:
    if not record.scores:
        yield "None was measured. Train with `--dev`, or run `treeling crossval` on the treebank."
        return
    metrics = [*dict.fromkeys(metric for scores in record.scores.values() for metric in scores)]
    yield "F1 in percent, with gold words.\n"
    yield f"| scored on | {' | '.join(metrics)} |"
    yield "|---" * (len(metrics) + 1) + "|"
    for name, scores in record.scores.items():
        cells = (f"{scores[metric]:.1f}" if metric in scores else "" for metric in metrics)
        yield f"| {_text(name)} | {' | '.join(cells)} |"


def _text(text: object) -> str:
    """Shown as it is by Markdown."""
    return re.sub(r"[\\`*_\[\]<>|&~]", r"\\\g<0>", " ".join(str(text).split()))
