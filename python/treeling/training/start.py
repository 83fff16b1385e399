"""Starting from a trained model: the starter that ships with Treeling, or any other."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

import torch
from torch import Tensor

from treeling.errors import InputError
from treeling.model import folder
from treeling.model.labels import Label, Vocabulary, universal
from treeling.model.network import Network
from treeling.model.spelling import is_lexical
from treeling.model.weights import is_same_signature, take_prefixed
from treeling.progress import log
from treeling.recipes import Recipe, flatten
from treeling.training.data import digest

if TYPE_CHECKING:
    from treeling.model.encoder.words import WordEncoder

# The settings that decide what a weight means.
SHAPING = (
    *("encoder.depths", "encoder.pooling", "encoder.size", "encoder.mix", "encoder.fine_tune"),
    *("spelling.size", "context.layers", "context.size", "context.tag_size"),
    *("heads.arc_size", "heads.relation_size", "heads.root", "heads.distances", "heads.style"),
)
# With fewer of its labels known to the model, a treebank follows another scheme than the model.
SAME_SCHEME = 0.75
SPELLING = "spelling_reader.embed.weight"
# What the starter knows of other languages' words and affixes mostly misleads in a new one.
FOREIGN_WORD_SHARE = 0.2
# The tensors that have a row for each label, by column. A tagger's are found by its name.
BY_LABEL = {
    "guess_tag.weight": "upos",
    "guess_tag.bias": "upos",
    "embed_tag": "upos",
    "relations.linear.weight": "deprels",
    "relations.linear.bias": "deprels",
    "relations.bilinear": "deprels",
    "relations.by_offset.weight": "deprels",
}


@dataclass
class Start:
    vocabulary: Vocabulary
    tensors: dict[str, Tensor]
    identity: str

    @classmethod
    def find(cls, recipe: Recipe, encoder: "WordEncoder | None") -> Self | None:
        """The model that `training.start` names. Only the starter may quietly not fit."""
        name = recipe.training.start
        if not name:
            return None
        manifest, tensors = folder.MODEL.read(folder.STARTER if name == "starter" else Path(name))
        signature = tensors.pop(folder.SIGNATURE, None)
        take_prefixed(folder.ADAPTATION, tensors)
        ours, theirs = (dict(flatten(each.model_dump())) for each in (recipe, manifest.recipe))
        misfits = [key for key in SHAPING if ours[key] != theirs[key]]
        if encoder and not _has_base(encoder, manifest.recipe, signature):
            misfits = [f"encoder ({manifest.recipe.encoder.name})"]
        if not misfits:
            if name == "starter":
                tensors[SPELLING] = _with_faint_words(tensors[SPELLING], manifest.vocabulary)
            return cls(manifest.vocabulary, tensors, digest([manifest.origin]))
        if name != "starter":
            raise InputError(
                f"{name}: training cannot start from it, since it has another {misfits[0]}. "
                "Use the recipe and the encoder that it was trained with."
            )
        log.info("Starting from scratch, since the starter model has another %s", misfits[0])
        return None

    def grown(self, new: Vocabulary) -> Vocabulary:
        """The new columns only. Tags and relations that a few sentences lack stay possible."""
        labels = dict(new.labels)
        for column in {"upos", "deprels"} & labels.keys():
            known = self.vocabulary.labels.get(column, ())
            bases = {universal(str(label)) for label in labels[column]}
            if len(bases.intersection(known)) >= SAME_SCHEME * len(bases):
                labels[column] = tuple(dict.fromkeys((*labels[column], *known)))
        spelling = tuple(dict.fromkeys((*new.spelling, *self.vocabulary.spelling)))
        return new.model_copy(update={"labels": labels, "spelling": spelling})

    @torch.no_grad()
    def copy_into(self, network: Network) -> None:
        """Rows go by their label, and a new subtype begins as its universal relation."""
        new, old = network.vocabulary, self.vocabulary
        for name, target in network.state_dict().items():
            if (source := self.tensors.get(name)) is None:
                continue
            part, _, rest = name.partition(".")
            column = rest.partition(".")[0] if part == "taggers" else BY_LABEL.get(name)
            if name == SPELLING:
                _copy_rows(target[1:], new.spelling, source[1:], old.spelling)
            elif column and ".tail." not in name and ".head." not in name:
                labels = [dict(each.labels)[column] for each in (new, old)]  # type: ignore[index]
                if name in ("relations.bilinear", "relations.by_offset.weight"):
                    target, source = (
                        tensor.unflatten(1, (len(names), -1)).transpose(0, 1)
                        for tensor, names in zip((target, source), labels, strict=True)
                    )
                _copy_rows(target, labels[0], source, labels[1], by_base=column == "deprels")
            elif target.shape == source.shape:
                target.copy_(source)


def _with_faint_words(rows: Tensor, vocabulary: Vocabulary) -> Tensor:
    shares = [FOREIGN_WORD_SHARE if is_lexical(feature) else 1 for feature in vocabulary.spelling]
    return rows * torch.tensor([1.0, *shares])[:, None]


def _has_base(encoder: "WordEncoder", recipe: Recipe, signature: Tensor | None) -> bool:
    """By name, or by what it computes, so that a downloaded copy counts too."""
    if encoder.source.base == recipe.encoder.name:
        return True
    return signature is not None and is_same_signature(encoder.signature(), signature)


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
        rows.get(label, rows.get(universal(str(label))) if by_base else None) for label in wanted
    ]
    kept = [at for at, row in enumerate(found) if row is not None]
    target[kept] = source[[row for row in found if row is not None]].to(target)
