"""This module makes a model folder's README.md, in the form of a Hugging Face model card."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from treeling.corpus import COLUMN_NAMES
from treeling.model.labels import Vocabulary
from treeling.model.summary import STARTER_CREDIT, TrainingSummary, TreebankSize
from treeling.recipes import Recipe, flatten

CONTENTS = (
    "It holds the trained weights and, in alphabetical order, the labels, lemma rules, words and "
    "affixes that the model knows: those of its annotated sentences, those that occur at least "
    "twice in its raw text, and those of the model that it started from. Names are among them. "
    "It holds no sentence, no local path, no number of three or more digits, and no e-mail or web "
    "address. It has a short hash of each annotated sentence, by which someone who has a sentence "
    "can tell that the model has seen it."
)
RARE_WORDS = "Treeling 0.1 trained it, so it may also hold words that its raw text had only once."
DICTIONARY = (
    "**It holds a dictionary of {:,} entries,** which training was given: their forms, glosses, "
    "parts of speech, lemmas and features. Publishing the model publishes those."
)
_ROLES = {"start": "A starting model", "teacher": "A teacher"}


def write_card(
    recipe: Recipe,
    vocabulary: Vocabulary,
    summary: TrainingSummary,
    seed: int,
    has_rare_words: bool,
) -> str:
    """Return the text of a model card, as Markdown with a YAML header."""
    # A local folder's path is the user's own affair, and a card gets published.
    settings = {
        key: Path(value).name if isinstance(value, str) and Path(value).is_absolute() else value
        for key, value in flatten(recipe.model_dump(mode="json", exclude={"adapt"}))
    }
    columns = [COLUMN_NAMES[column] for column in vocabulary.columns]
    encoder = "no encoder"
    if recipe.encoder.depths:
        encoder = f"the encoder {_escaped(settings['encoder.name'])}"
    header = ["library_name: treeling", "pipeline_tag: token-classification"]
    if summary.has_starter_credit:
        header.append("license: cc-by-sa-4.0")
    header.append("tags: [universal-dependencies, dependency-parsing]")
    contents = [CONTENTS]
    if has_rare_words:
        contents.append(RARE_WORDS)
    if glosses := vocabulary.memory.glosses:
        contents.append(f"It holds the glosses of {len(glosses):,} of those words.")
    if words := vocabulary.memory.inflections:
        n_forms = len({word.form for word in words})
        contents.append(f"It holds the lemmas, tags and counts of {n_forms:,} annotated forms.")
    if entries := vocabulary.memory.dictionary:
        contents.append(DICTIONARY.format(len(entries)))
    toml = [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in settings.items()]
    paragraphs: list[Iterable[str]] = [
        ["---", *header, "---"],
        ["# A Treeling model"],
        [
            f"It cuts text into sentences and words, and predicts {', '.join(columns)}.",
            f"It uses {encoder}.",
        ],
        ["```sh", "treeling parse text.txt --model THIS_FOLDER_OR_ITS_HUB_NAME", "```"],
        ["## Data"],
        _data_lines(summary),
        ["## Scores"],
        _score_lines(summary),
        ["## What this folder holds"],
        contents,
        ["## Recipe"],
        [f"The seed was {seed}."],
        ["```toml", *toml, "```"],
    ]
    return "\n\n".join("\n".join(lines) for lines in paragraphs) + "\n"


def _data_lines(summary: TrainingSummary) -> Iterator[str]:
    yield from ("| treebank | sentences | words |", "|---|---|---|")
    for treebank in summary.treebanks:
        yield f"| {_escaped(treebank.name)} | {treebank.sentences:,} | {treebank.words:,} |"
    if n_drafts := sum(treebank.drafts for treebank in summary.treebanks):
        yield f"\nOf these sentences, {n_drafts:,} were model-labelled drafts, which no score uses."
    if summary.raw_words:
        yield f"\nIt also read {summary.raw_words:,} words of raw text."
    if summary.ancestors:
        yield "\nIt comes from these models, the nearest first:\n"
    for ancestor in summary.ancestors:
        treebanks = _describe_treebanks(ancestor.treebanks)
        yield f"- {_ROLES[ancestor.role]} that learned from {treebanks}."
    if summary.has_starter_credit:
        yield f"\n{STARTER_CREDIT}"


def _describe_treebanks(treebanks: Sequence[TreebankSize]) -> str:
    if not treebanks:
        return "no treebank that it records"
    names = ", ".join(_escaped(treebank.name) for treebank in treebanks)
    return f"{sum(treebank.sentences for treebank in treebanks):,} sentences ({names})"


def _score_lines(summary: TrainingSummary) -> Iterator[str]:
    if not summary.scores:
        yield "None was measured. Train with `--dev`, or run `treeling crossval` on the treebank."
        return
    metrics = [*dict.fromkeys(metric for scores in summary.scores.values() for metric in scores)]
    yield "F1 in percent, with gold words.\n"
    yield f"| scored on | {' | '.join(metrics)} |"
    yield "|---" * (len(metrics) + 1) + "|"
    for name, scores in summary.scores.items():
        cells = (f"{scores[metric]:.1f}" if metric in scores else "" for metric in metrics)
        yield f"| {_escaped(name)} | {' | '.join(cells)} |"


def _escaped(text: object) -> str:
    """Return the text on one line, escaped so that Markdown shows it as it is."""
    return re.sub(r"[\\`*_\[\]<>|&~]", r"\\\g<0>", " ".join(str(text).split()))
