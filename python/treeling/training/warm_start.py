"""This module starts a new network from a trained model, such as the starter."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self, cast

import torch
from torch import Tensor

from treeling._util.hashes import digest
from treeling._util.progress import log
from treeling.corpus import base_relation
from treeling.errors import InputError
from treeling.model import folder
from treeling.model.encoder.names import is_same_base
from treeling.model.encoder.signature import matches_signature
from treeling.model.glosses import GLOSS_KINDS
from treeling.model.heads import BY_LABEL, label_span
from treeling.model.labels import Label, Vocabulary
from treeling.model.network import Network, open_encoder
from treeling.model.privacy.network import Inheritance
from treeling.model.rows import (
    ACROSS_BY_RELATION,
    BY_RELATION,
    BY_SPELLING,
    BY_TAG,
    SPELLING,
    is_same_inventory,
)
from treeling.model.spelling import is_lexical
from treeling.model.summary import TrainingSummary
from treeling.model.weights import take_prefixed
from treeling.recipes import Recipe, flatten
from treeling.recipes.settings import Column

if TYPE_CHECKING:
    from treeling.model.encoder.words import WordEncoder

# The settings that decide what a weight means.
ARCHITECTURE_KEYS = (
    *("encoder.depths", "encoder.pooling", "encoder.size", "encoder.mix", "encoder.fine_tune"),
    *("spelling.size", "context.layers", "context.size", "context.tag_size"),
    *("heads.arc_size", "heads.relation_size", "heads.root", "heads.distances"),
    *("heads.activation", "heads.adaptive_softmax"),
)
# These count too if the model has trained weights inside its encoder.
MODULE_KEYS = tuple(
    f"modules.{key}" for key in ("language", "kind", "task", "task_reduction", "fusion")
)
# What the starter knows of other languages' words and affixes mostly misleads in a new one.
FOREIGN_WORD_SHARE = 0.2


@dataclass
class WarmStart:
    """A warm start is a trained model whose weights a new network begins with."""

    vocabulary: Vocabulary
    tensors: dict[str, Tensor]
    identity: str
    summary: TrainingSummary
    inheritance: Inheritance

    @classmethod
    def find(cls, recipe: Recipe, encoder: "WordEncoder | None", new: Vocabulary) -> Self | None:
        """Return the model that `training.start` names. Only the starter may quietly not fit."""
        name = recipe.training.start
        if not name:
            return None
        manifest, tensors = folder.MODEL.read(_folder_of(name))
        signature = tensors.pop(folder.SIGNATURE, None)
        take_prefixed(folder.ADAPTATION, tensors)
        ours, theirs = (dict(flatten(each.model_dump())) for each in (recipe, manifest.recipe))
        has_modules = any(key.startswith("encoder.") for key in tensors)
        keys = (*ARCHITECTURE_KEYS, *MODULE_KEYS) if has_modules else ARCHITECTURE_KEYS
        mismatches = [key for key in keys if ours[key] != theirs[key]]
        if manifest.recipe.heads.morphology_size not in (0, recipe.heads.morphology_size):
            mismatches.append("heads.morphology_size")
        if recipe.context.tag_size and new.guessed_tags and not manifest.vocabulary.guessed_tags:
            mismatches.append("set of columns, without UPOS")
        has_same_name = encoder and is_same_base(encoder.spec.base, manifest.recipe.encoder.name)
        if (
            encoder
            and not (mismatches and has_same_name)
            and not _has_base(encoder, manifest, signature)
        ):
            mismatches = [f"encoder ({manifest.recipe.encoder.name})"]
        if not mismatches:
            if name == "starter":
                tensors[SPELLING] = _with_faded_words(tensors[SPELLING], manifest.vocabulary)
            vocabulary, inheritance = _passed_on(manifest, reads_glosses=recipe.glosses.read)
            return cls(vocabulary, tensors, _identity(manifest), manifest.record, inheritance)
        if name != "starter":
            raise InputError(
                f"{name}: training cannot start from it, since it has another {mismatches[0]}. "
                "Use the recipe and the encoder that it was trained with."
            )
        log.info("Starting from scratch, since the starter model has another %s", mismatches[0])
        return None

    def extend(self, new: Vocabulary, recipe: Recipe) -> Vocabulary:
        """Return the new vocabulary, with the tags, relations and spelling that only this knows.

        It gains no column.
        """
        labels = dict(new.labels)
        for column in (column for column in labels if column in ("upos", "deprels")):
            known = self.vocabulary.labels.get(column, ())
            labels[column] = tuple(dict.fromkeys((*labels[column], *known)))
        spelling = tuple(dict.fromkeys((*new.spelling, *self.vocabulary.spelling)))
        hidden = () if "upos" in labels else self.vocabulary.guessed_tags
        changes = {"labels": labels, "spelling": spelling, "hidden_tags": hidden}
        memory = new.memory.on_top_of(self.vocabulary.memory)
        tags_meanings = self.vocabulary.tags_meanings and recipe.glosses.read
        return new.model_copy(update=changes | {"memory": memory, "tags_meanings": tags_meanings})

    @torch.no_grad()
    def copy_into(self, network: Network) -> None:
        """Copy the weights, each row by its label. A new subtype begins as its base relation."""
        new, old = network.vocabulary, self.vocabulary
        for name, target in network.state_dict().items():
            if (source := self.tensors.get(name)) is None:
                continue
            if name in BY_SPELLING:
                _copy_rows(target[1:], new.spelling, source[1:], old.spelling)
            elif name in BY_TAG:
                _copy_rows(target, new.guessed_tags, source, old.guessed_tags)
            elif name in (*BY_RELATION, *ACROSS_BY_RELATION):
                wanted, known = new.labels["deprels"], old.labels["deprels"]
                if name in ACROSS_BY_RELATION:
                    target = target.unflatten(1, (len(wanted), -1)).transpose(0, 1)
                    source = source.unflatten(1, (len(known), -1)).transpose(0, 1)
                _copy_rows(target, wanted, source, known, by_base=True)
            elif name.startswith("taggers."):
                _, column, kind = name.split(".", 2)
                wanted, known = (each.labels[cast(Column, column)] for each in (new, old))
                if kind in BY_LABEL:
                    _copy_rows(target, wanted, source, known)
                elif is_same_inventory(wanted, known):  # an adaptive softmax, cluster by cluster
                    target.copy_(source)
                    span = label_span(kind, len(known))
                    _copy_rows(target, wanted[span], source, known[span])
            elif target.shape == source.shape:
                target.copy_(source)
            else:
                raise InputError(
                    f"{network.recipe.training.start}: training cannot start from it, since its "
                    f"{name} has another size. Use the recipe and the encoder that it was trained "
                    "with."
                )


def manifest_of(start: str) -> folder.ModelManifest:
    """Return the manifest of the model that a value of `training.start` names."""
    return folder.MODEL.read(_folder_of(start))[0]


def _passed_on(
    manifest: folder.ModelManifest, *, reads_glosses: bool
) -> tuple[Vocabulary, Inheritance]:
    """Return a model's vocabulary and inheritance, with glosses only for one that reads them."""
    vocabulary, spelling = manifest.vocabulary, manifest.inheritable_spelling
    if not reads_glosses:
        vocabulary = vocabulary.model_copy(update={"memory": vocabulary.memory.without_glosses()})
        spelling = [each for each in spelling if each.partition(" ")[0] not in GLOSS_KINDS]
    return vocabulary, Inheritance(spelling, vocabulary.memory.glosses)


def _identity(manifest: folder.ModelManifest) -> str:
    """Return a hash that changes with the model, and when saving it again has sorted its rows."""
    spelling = manifest.vocabulary.spelling
    is_sorted = bool(spelling) and [*spelling] == sorted(spelling)
    return digest([manifest.origin, "sorted"] if is_sorted else [manifest.origin])


def _folder_of(start: str) -> Path:
    return folder.STARTER if start == "starter" else Path(start)


def _with_faded_words(rows: Tensor, vocabulary: Vocabulary) -> Tensor:
    shares = [FOREIGN_WORD_SHARE if is_lexical(feature) else 1 for feature in vocabulary.spelling]
    return rows * torch.tensor([1.0, *shares])[:, None]


def _has_base(
    encoder: "WordEncoder", start: folder.ModelManifest, signature: Tensor | None
) -> bool:
    """Return whether the starting model was trained on this encoder's base.

    That goes by what it computes, so that a downloaded copy counts and a changed original does not.
    """
    base, recipe = encoder.spec.base, start.recipe
    if start.adaptation or recipe.encoder.fine_tune or recipe.modules.task:
        if is_same_base(base, recipe.encoder.name):  # the signature is not that of the bare base
            return True
    elif not _reads_alike(encoder, recipe):
        encoder = open_encoder(recipe.with_encoder(name=base)) or encoder
    return signature is not None and matches_signature(encoder.signature(), signature)


def _reads_alike(encoder: "WordEncoder", recipe: Recipe) -> bool:
    is_bare = not (encoder.spec.adaptation or encoder.module_settings.task)
    ours, theirs = encoder.settings, recipe.encoder
    spells_alike = ours.script != "latin" or ours.reading == theirs.reading
    return is_bare and ours.script == theirs.script and spells_alike


def _copy_rows(
    target: Tensor,
    wanted: Sequence[Label],
    source: Tensor,
    known: Sequence[Label],
    *,
    by_base: bool = False,
) -> None:
    rows = {label: row for row, label in enumerate(known)}
    found = [
        rows.get(label, rows.get(base_relation(str(label))) if by_base else None)
        for label in wanted
    ]
    kept = [at for at, row in enumerate(found) if row is not None]
    target[kept] = source[[row for row in found if row is not None]].to(target)
