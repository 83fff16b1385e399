"""This module knows which rows of a network's tensors belong to which vocabulary entries."""

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from typing import cast

import torch
from torch import Tensor

from treeling.model.heads import AdaptiveTagger, cluster_ends, label_span
from treeling.model.labels import Label, Vocabulary
from treeling.model.lemmas import NO_RULE
from treeling.model.memory import Memory
from treeling.model.network import Network
from treeling.recipes.settings import Column

__all__ = [
    "ACROSS_BY_RELATION",
    "BY_RELATION",
    "BY_SPELLING",
    "BY_TAG",
    "SPELLING",
    "is_same_inventory",
    "rearranged",
    "with_xpos_tags",
]

SPELLING = "spelling_reader.embed.weight"
BY_SPELLING = (SPELLING, "morphology.embed.weight")
# The tensors, beside a tagger's, that have a row for each label.
BY_TAG = ("guess_tag.weight", "guess_tag.bias", "embed_tag")
BY_RELATION = ("relations.linear.weight", "relations.linear.bias")
# These have a block of columns for each relation.
ACROSS_BY_RELATION = ("relations.bilinear", "relations.by_offset.weight")


def is_same_inventory(new: Sequence[Label], saved: Sequence[Label]) -> bool:
    """Return whether saving the labels `new` may have given `saved`."""
    return len(new) == len(saved) and {*saved} <= {*new, NO_RULE}


def sort_labels(network: Network, column: Column, labels: Sequence[Label]) -> list[int]:
    """Return the indices of `labels` in sorted order. An adaptive softmax keeps its clusters."""
    is_adaptive = isinstance(dict(network.taggers).get(column), AdaptiveTagger)
    ends = cluster_ends(len(labels)) if is_adaptive else ()
    clusters = [sum(index >= end for end in ends) for index in range(len(labels))]
    return sorted(range(len(labels)), key=lambda index: (clusters[index], labels[index]))


def rearranged(
    network: Network,
    spelling: Iterable[str],
    labels: Mapping[Column, Sequence[Label]],
    memory: Memory,
) -> Network:
    """Return a network with only these spelling features and this memory, all in sorted order.

    `labels` has the network's labels in their places, or others in their stead.
    The encoder is shared.
    """
    old = network.vocabulary
    orders = {column: sort_labels(network, column, own) for column, own in labels.items()}
    tag_order = sort_labels(network, "upos", old.guessed_tags)
    changes = {
        "spelling": tuple(sorted(spelling)),
        "labels": {c: tuple(labels[c][i] for i in order) for c, order in orders.items()},
        "hidden_tags": tuple(sorted(old.hidden_tags)),
        "memory": memory,
    }
    if (vocabulary := old.model_copy(update=changes)) == old:
        return network
    feature_rows = {feature: row for row, feature in enumerate(old.spelling, 1)}

    def arrange(name: str, tensor: Tensor) -> Tensor:
        if name in BY_SPELLING:
            return tensor[[0, *(feature_rows[feature] for feature in vocabulary.spelling)]]
        if name in BY_TAG:
            return tensor[tag_order]
        if name in BY_RELATION:
            return tensor[orders["deprels"]]
        if name in ACROSS_BY_RELATION:
            order = orders["deprels"]
            by_relation: Tensor = tensor.unflatten(1, (len(order), -1))
            return by_relation[:, order].flatten(1)
        if name.startswith("taggers."):
            _, column, kind = name.split(".", 2)
            order = orders[cast(Column, column)]
            span = label_span(kind, len(order))
            rows = [label - (span.start or 0) for label in order[span]]
            rows += range(len(rows), len(tensor))  # the rest belong to no label
            return tensor[rows]
        return tensor

    return _rebuilt(network, vocabulary, arrange)


def with_xpos_tags(network: Network, tags: Container[Label]) -> Network:
    """Return a network that predicts only these of its XPOS tags, or no XPOS if none is left."""
    labels = dict(network.vocabulary.labels)
    rows = [row for row, tag in enumerate(labels.get("xpos", ())) if tag in tags]
    if len(rows) == len(labels.get("xpos", ())):
        return network
    labels["xpos"] = tuple(labels["xpos"][row] for row in rows)
    labels = {column: own for column, own in labels.items() if own}

    def select(name: str, tensor: Tensor) -> Tensor:
        return tensor[rows] if name.startswith("taggers.xpos.") else tensor

    return _rebuilt(network, network.vocabulary.model_copy(update={"labels": labels}), select)


def _rebuilt(
    network: Network, vocabulary: Vocabulary, convert: Callable[[str, Tensor], Tensor]
) -> Network:
    """Return a network for another vocabulary, whose tensors `convert` makes from the old ones."""
    with torch.random.fork_rng(devices=[]):  # the new weights are all overwritten
        new = Network(network.recipe, vocabulary, network.encoder)
    own = {k: v for k, v in network.state_dict().items() if not k.startswith("encoder.")}
    new.load_state_dict({name: convert(name, own[name]) for name in own}, strict=False)
    return new.to(network.device).train(network.training)
