"""A model on disk. It names its base encoder, and holds all that was trained on top of that."""

from dataclasses import replace
from pathlib import Path

from treeling.errors import ModelError
from treeling.files import StrPath, absolute_name
from treeling.model.encoder.source import Adaptation, Source
from treeling.model.labels import Vocabulary
from treeling.model.network import Network, open_encoder
from treeling.model.storage import FolderFormat, reporting_damage
from treeling.model.weights import (
    is_same_signature,
    restore_weights,
    take_prefixed,
    trained_weights,
    with_prefix,
)
from treeling.recipes import Recipe
from treeling.recipes.settings import Strict

SIGNATURE = "signature"
ADAPTATION = "adaptation"
STARTER = Path(__file__).parent.parent / "starter"


class Origin(Strict):
    """What a model was made from."""

    seed: int
    sentences: int
    data_sha256: str
    recipe_sha256: str  # as asked for, before a script was chosen


class Manifest(Strict):
    recipe: Recipe  # names the base encoder
    origin: Origin
    adaptation: Adaptation | None
    vocabulary: Vocabulary


MODEL = FolderFormat("a model", "train", "model.json", Manifest, version=1)


def save_model(network: Network, origin: Origin, folder: Path, *, force: bool) -> None:
    recipe, tensors, adaptation = network.recipe, trained_weights(network), None
    if encoder := network.encoder:
        recipe, adaptation = (
            recipe.with_encoder(name=encoder.source.base),
            encoder.source.adaptation,
        )
        tensors |= with_prefix(ADAPTATION, encoder.source.weights)
        tensors[SIGNATURE] = encoder.signature()
    manifest = Manifest(
        recipe=recipe, origin=origin, adaptation=adaptation, vocabulary=network.vocabulary
    )
    MODEL.write(folder, manifest, tensors, force=force)


def load_model(folder: Path, encoder: StrPath | None = None) -> tuple[Network, Origin]:
    """`encoder` says where the model's base encoder is now, if it has moved."""
    manifest, tensors = MODEL.read(folder)
    recipe = manifest.recipe
    source = Source(recipe.encoder.name, manifest.adaptation, take_prefixed(ADAPTATION, tensors))
    if encoder:
        source = replace(source, base=absolute_name(str(encoder)))
    words = open_encoder(recipe, source)
    with reporting_damage(folder):
        signature = tensors.pop(SIGNATURE) if words else None
        if not words or signature is None or len(signature) == words.size:
            network = Network(recipe, manifest.vocabulary, words)
            restore_weights(network, tensors)
            if not words or signature is None or is_same_signature(words.signature(), signature):
                return network, manifest.origin
    raise ModelError(
        f"{folder}: the encoder {source.base} is not the one that this model was trained on. "
        "Give the original's place with --encoder, or train again."
    )
