"""A model on disk: `model.json` and `weights.safetensors`, with no pickle and no code."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import safetensors.torch
import torch
from pydantic import ValidationError

from treeling.errors import InputError, ModelError
from treeling.files import StrPath, open_output, scratch_beside
from treeling.model.encoder.words import WordEncoder
from treeling.model.labels import Vocabulary
from treeling.model.network import Network
from treeling.model.weights import restore_weights, trained_weights
from treeling.recipes import Recipe, describe_problems
from treeling.recipes.settings import Strict

FORMAT = 1
MANIFEST = "model.json"
WEIGHTS = "weights.safetensors"
SIGNATURE = "encoder_signature"
# Relative. Well above rounding on another device, and well below any retraining.
SIGNATURE_TOLERANCE = 1e-3


class Origin(Strict):
    """With the recipe, all that decides a model."""

    seed: int
    sentences: int
    data_sha256: str


class Manifest(Strict):
    format: int
    recipe: Recipe
    origin: Origin
    weights_sha256: str
    vocabulary: Vocabulary


def check_destination(folder: Path, *, force: bool) -> None:
    """Refuse to write where something would be lost."""
    if (folder / MANIFEST).exists() and (folder / WEIGHTS).exists():
        if not force:
            raise InputError(f"{folder}: already holds a model. Add --force to replace it.")
    elif folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder}: exists and is not a model. Choose a new or empty folder.")


def save_model(network: Network, origin: Origin, folder: Path, *, force: bool) -> None:
    check_destination(folder, force=force)
    tensors = trained_weights(network) | {SIGNATURE: network.encoder.signature().cpu()}
    weights = safetensors.torch.save(tensors)
    manifest = Manifest(
        format=FORMAT,
        recipe=network.recipe,
        origin=origin,
        weights_sha256=hashlib.sha256(weights).hexdigest(),
        vocabulary=network.vocabulary,
    )
    contents = {WEIGHTS: weights, MANIFEST: manifest.model_dump_json(indent=1).encode()}
    with scratch_beside(folder.resolve()) as scratch:
        staged = scratch / "model"
        for name, content in contents.items():
            with open_output(staged / name) as file:
                file.write(content)
        if folder.exists():  # file by file, since the user may keep notes in it
            for name in contents:
                (staged / name).replace(folder / name)
        else:
            staged.replace(folder)


def read_manifest(folder: Path) -> Manifest:
    if not (folder / MANIFEST).is_file():
        cause = f"it has no {MANIFEST}" if folder.exists() else "there is no such folder"
        raise ModelError(
            f"{folder}: not a model: {cause}. Name a folder that `treeling train -o` wrote."
        )
    with _reporting_damage(folder / MANIFEST):
        content = json.loads((folder / MANIFEST).read_bytes())
        if isinstance(content, dict) and content.get("format", FORMAT) != FORMAT:
            raise ModelError(
                f"{folder}: has model format {content['format']}, and this version of Treeling "
                f"reads format {FORMAT}. Upgrade Treeling."
            )
        return Manifest.model_validate(content)


def load_model(folder: Path, encoder: StrPath | None = None) -> tuple[Network, Origin]:
    """`encoder` says where the model's own encoder is now, if it has moved."""
    manifest = read_manifest(folder)
    with _reporting_damage(folder / WEIGHTS):
        weights = (folder / WEIGHTS).read_bytes()
        if hashlib.sha256(weights).hexdigest() != manifest.weights_sha256:
            raise ValueError(f"its checksum is not the one in {MANIFEST}")
        tensors = safetensors.torch.load(weights)
        expected = tensors.pop(SIGNATURE)
    recipe = manifest.recipe.with_encoder(str(encoder or manifest.recipe.encoder.name))
    word_encoder = WordEncoder(recipe.encoder)
    found = word_encoder.signature()
    tolerance = SIGNATURE_TOLERANCE * expected.norm()
    if found.shape != expected.shape or not torch.dist(found, expected) <= tolerance:
        raise ModelError(
            f"{folder}: the encoder {word_encoder.name} is not the one that this model was trained "
            "on. Give the original's place with --encoder, or train again."
        )
    network = Network(recipe, manifest.vocabulary, word_encoder)
    with _reporting_damage(folder):
        restore_weights(network, tensors)
    return network, manifest.origin


@contextmanager
def _reporting_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, KeyError, safetensors.SafetensorError) as error:
        cause = describe_problems(error) if isinstance(error, ValidationError) else error
        raise ModelError(f"{path}: damaged: {cause}. Copy the model again or retrain.") from error
