"""This module maps a starting model's labels to those of another annotation scheme."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import torch
from torch import Tensor

from treeling._util import distributed
from treeling._util.batching import chunked
from treeling.corpus import BLANK, Sentence
from treeling.model.folder import Model, Provenance
from treeling.model.labels import Label, Vocabulary, gold_labels
from treeling.model.network import Network
from treeling.model.rows import ACROSS_BY_RELATION, BY_RELATION, BY_TAG
from treeling.parser import Parser
from treeling.recipes import Recipe
from treeling.recipes.settings import Column
from treeling.rules import Rules
from treeling.training.warm_start import WarmStart

if TYPE_CHECKING:
    from treeling.model.encoder.words import WordEncoder

SAMPLE_WORDS = 3000
# A label of the same name counts as this many words of agreement.
SAME_NAME_WORDS = 20
# Each label also agrees a little with every other, so that one outside the sample has a row.
SMOOTHING = 0.01
# Above 1, a label's row keeps closer to those that it agrees with most.
SHARPNESS = 2
_UNSAVED = Provenance(seed=0, sentences=0, data_sha256="", recipe_sha256="")
_UPOS_TAGGER = ("taggers.upos.weight", "taggers.upos.bias")


def with_labels_of(
    start: WarmStart,
    new: Vocabulary,
    sentences: Sequence[Sentence],
    recipe: Recipe,
    encoder: "WordEncoder | None",
) -> WarmStart:
    """Return the starting model with the new vocabulary's tags and relations in place of its own.

    Each new label's weights are a mean of the old labels', by how often the model gives those to
    the words that have the new one.
    """
    old = start.vocabulary
    network = Network(recipe, old, encoder)
    start.copy_into(network.to(distributed.device()))
    sample = next(chunked(sentences[:: 1 + len(sentences) // SAMPLE_WORDS], SAMPLE_WORDS))
    blanked = [each.annotated(deprels=[BLANK] * len(each)) for each in sample]
    predicted = Parser(Model(network, _UNSAVED, rules=Rules.learn((), is_ud=False))).relabel(
        blanked
    )

    tensors, labels = dict(start.tensors), dict(old.labels)
    by_column: dict[Column, Sequence[str]] = {
        "upos": (*BY_TAG, *_UPOS_TAGGER),
        "deprels": (*BY_RELATION, *ACROSS_BY_RELATION),
    }
    for column, names in by_column.items():
        if column in new.labels and column in old.labels:
            shares = _agreement(column, new.labels[column], old.labels[column], sample, predicted)
            for name in tensors.keys() & names:
                tensors[name] = _mixed(tensors[name], shares, name in ACROSS_BY_RELATION)
            labels[column] = new.labels[column]
    hidden_tags = () if "upos" in labels else old.hidden_tags
    vocabulary = old.model_copy(update={"labels": labels, "hidden_tags": hidden_tags})
    return replace(start, vocabulary=vocabulary, tensors=tensors)


def _agreement(
    column: Column,
    new: Sequence[Label],
    old: Sequence[Label],
    gold: Sequence[Sentence],
    predicted: Sequence[Sentence],
) -> Tensor:
    """Return the share of each old label in each new one, as [new labels, old labels]."""
    is_namesake = [[str(ours).lower() == str(theirs).lower() for theirs in old] for ours in new]
    counts = SMOOTHING + SAME_NAME_WORDS * torch.tensor(is_namesake, dtype=torch.float)
    for sentence, parsed in zip(gold, predicted, strict=True):
        pairs = zip(gold_labels(sentence, column), gold_labels(parsed, column), strict=True)
        for ours, theirs in pairs:
            if ours in new and theirs in old:
                counts[new.index(ours), old.index(theirs)] += 1
    weights = counts**SHARPNESS
    return weights / weights.sum(1, keepdim=True)


def _mixed(tensor: Tensor, shares: Tensor, is_across: bool) -> Tensor:
    """Return a tensor by new label. `is_across` says that each label has a block of columns."""
    if is_across:
        blocks = tensor.float().unflatten(1, (shares.size(1), -1))
        return torch.einsum("no,aob->anb", shares, blocks).flatten(1)
    return torch.einsum("no,o...->n...", shares, tensor.float())
