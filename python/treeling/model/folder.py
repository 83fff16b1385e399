"""This module saves and loads models.

A model's folder names its base encoder, and holds all that was trained on top of that.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import Any

from treeling._util.files import StrPath, absolute_name
from treeling._util.progress import log
from treeling.corpus import Segmenter
from treeling.errors import ModelError
from treeling.model.calibration import Calibration
from treeling.model.encoder.names import HubName
from treeling.model.encoder.signature import matches_signature
from treeling.model.encoder.spec import ROWS, Adaptation, EncoderSpec
from treeling.model.labels import Vocabulary
from treeling.model.migrations import MODEL_MIGRATIONS
from treeling.model.network import Network, open_encoder
from treeling.model.privacy.network import scrub_network, without_words
from treeling.model.privacy.segmenter import scrub_segmenter
from treeling.model.storage.card import write_card
from treeling.model.storage.download import find_folder
from treeling.model.storage.format import CARD, WEIGHTS, FolderFormat, reporting_damage
from treeling.model.storage.places import LOCAL, hide_path, public_name
from treeling.model.summary import TrainingSummary
from treeling.model.weights import (
    live_weights,
    restore_weights,
    take_prefixed,
    with_prefix,
)
from treeling.recipes import Recipe, load_recipe
from treeling.recipes.settings import Strict
from treeling.rules import Rules
from treeling.translit import shipped_schemes

SIGNATURE = "signature"
ADAPTATION = "adaptation"
STARTER = Path(__file__).parent.parent / "starter"


class Provenance(Strict):
    """A provenance identifies the seed, the data and the recipe that a model was made from."""

    seed: int
    sentences: int
    data_sha256: str
    recipe_sha256: str  # as asked for, before a script was chosen


class ModelManifest(Strict):
    """A model's manifest is the content of its model.json, whose keys are these fields."""

    recipe: Recipe  # names the base encoder
    origin: Provenance
    adaptation: Adaptation | None
    vocabulary: Vocabulary
    segmenter: dict[str, Any] | None = None
    calibration: Calibration = Calibration()
    record: TrainingSummary = TrainingSummary()
    may_hold_rare_words: bool = False  # of raw text, which format 1 did not leave out
    rules: Rules = Rules()

    @property
    def inheritable_spelling(self) -> Sequence[str]:
        """Return the spelling features that a model may keep if it starts from this one."""
        spelling = self.vocabulary.spelling
        return without_words(spelling) if self.may_hold_rare_words else spelling


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """A model is a trained network and all else that is saved with it."""

    network: Network
    provenance: Provenance
    segmenter: Segmenter | None = None  # without one, text is cut by Unicode's rules
    calibration: Calibration = field(default_factory=Calibration)
    summary: TrainingSummary = field(default_factory=TrainingSummary)
    may_hold_rare_words: bool = False
    rules: Rules = field(default_factory=Rules)


MODEL = FolderFormat(
    "a model",
    "train",
    "model.json",
    ModelManifest,
    ["recipe", "encoder", "name"],
    version=2,
    migrations=MODEL_MIGRATIONS,
)


def save_model(model: Model, folder: Path, *, force: bool) -> None:
    """Write a model, without its local paths and whatever else `scrub_network` takes out."""
    MODEL.check_destination(folder, force=force)
    network, segmenter = scrub_network(model.network), model.segmenter
    if segmenter and network is not model.network:  # so `anonymize` has seen neither
        segmenter = scrub_segmenter(segmenter)
    recipe = _without_paths(network.recipe)
    tensors = live_weights(network)
    adaptation = None
    if encoder := network.encoder:
        spec = encoder.spec.scrubbed()
        recipe, adaptation = recipe.with_encoder(name=spec.base), spec.adaptation
        for name in tensors:
            if name.endswith(f".{ROWS}"):  # the new pieces' rows were fine-tuned
                tensors[name] = tensors[name][encoder.spec.public_pieces()]
        tensors |= with_prefix(ADAPTATION, spec.weights)
        tensors[SIGNATURE] = encoder.signature()
    manifest = ModelManifest(
        recipe=recipe,
        origin=model.provenance,
        adaptation=adaptation,
        vocabulary=network.vocabulary,
        segmenter=json.loads(segmenter.to_json()) if segmenter else None,
        calibration=model.calibration,
        record=model.summary,
        may_hold_rare_words=model.may_hold_rare_words,
        rules=model.rules,
    )
    _set_edited_card_aside(folder)
    MODEL.write(folder, manifest, tensors, force=force, card=_card(manifest))


def _without_paths(recipe: Recipe) -> Recipe:
    """Return the recipe with its local paths hidden.

    The path of an encoder that is used stays, for `MODEL.write` to note.
    """
    training, adapt = recipe.training, recipe.adapt
    if training.start not in ("", "starter"):
        training = training.model_copy(update={"start": hide_path(training.start)})
    if adapt.scheme not in ("auto", *shipped_schemes()):
        adapt = adapt.model_copy(update={"scheme": hide_path(adapt.scheme)})
    if not recipe.encoder.depths and not HubName.parse(recipe.encoder.name):
        recipe = recipe.with_encoder(name=hide_path(recipe.encoder.name))
    return recipe.model_copy(update={"training": training, "adapt": adapt})


def _card(manifest: ModelManifest) -> str:
    recipe = manifest.recipe
    if recipe.encoder.name.startswith(LOCAL) or Path(recipe.encoder.name).is_absolute():
        recipe = recipe.with_encoder(name=public_name(recipe.encoder.name))
    seed, has_rare_words = manifest.origin.seed, manifest.may_hold_rare_words
    return write_card(recipe, manifest.vocabulary, manifest.record, seed, has_rare_words)


def _set_edited_card_aside(folder: Path) -> None:
    if not (card := folder / CARD).is_file():
        return
    old = MODEL.peek(folder)
    if not old or card.read_bytes() != _card(old).encode(errors="replace"):
        places = (folder / f"README.{number}.md" for number in count(1))
        aside = card.rename(next(place for place in places if not place.exists()))
        log.warning("warning: %s may have been edited, so it is kept as %s", card, aside.name)


def load_model(name: StrPath, encoder: StrPath | None = None) -> Model:
    """Return the model in a folder or on the Hugging Face Hub.

    `encoder` says where the model's base encoder is now, if it has moved.
    """
    folder = find_folder(name, [MODEL.manifest_name, WEIGHTS])
    manifest, tensors = MODEL.read(folder)
    recipe = manifest.recipe
    if folder == STARTER:  # it learned without glosses, but knows the languages that they are in
        recipe = recipe.model_copy(update={"glosses": load_recipe().glosses})
    spec = EncoderSpec(recipe.encoder.name, manifest.adaptation, take_prefixed(ADAPTATION, tensors))
    if encoder:
        spec = replace(spec, base=absolute_name(str(encoder)))
    elif recipe.encoder.depths and spec.base.startswith(LOCAL):
        raise ModelError(
            f"{folder}: was trained on the local encoder {Path(spec.base).name}, which is not "
            "found. Give its place with --encoder, or put it beside the model."
        )
    word_encoder = open_encoder(recipe, spec)
    wrong_encoder = ModelError(
        f"{folder}: the encoder {spec.base} is not the one that this model was trained on. "
        "Give the original's place with --encoder, or train again."
    )
    with reporting_damage(folder):
        segmenter = Segmenter(json.dumps(manifest.segmenter)) if manifest.segmenter else None
        if word_encoder:
            signature = tensors.pop(SIGNATURE)
            if len(signature) != word_encoder.size:
                raise wrong_encoder
        network = Network(recipe, manifest.vocabulary, word_encoder)
        restore_weights(network, tensors)
        # The signature was taken with the trained weights in place.
        if word_encoder and not matches_signature(word_encoder.signature(), signature):
            raise wrong_encoder
    return Model(
        network,
        manifest.origin,
        segmenter,
        manifest.calibration,
        manifest.record,
        manifest.may_hold_rare_words,
        rules=manifest.rules,
    )
