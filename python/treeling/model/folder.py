"""A model on disk. It names its base encoder, and holds all that was trained on top of that."""

import json
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import Any

from treeling.corpus import Segmenter
from treeling.errors import ModelError
from treeling.files import StrPath, absolute_name
from treeling.model.calibration import Calibration
from treeling.model.card import Record, write_card
from treeling.model.download import find_folder
from treeling.model.encoder.source import Adaptation, Source
from treeling.model.labels import Vocabulary
from treeling.model.migrations import MODEL_MIGRATIONS
from treeling.model.network import Network, open_encoder
from treeling.model.storage import CARD, WEIGHTS, FolderFormat, reporting_damage
from treeling.model.weights import (
    is_same_signature,
    live_weights,
    restore_weights,
    take_prefixed,
    with_prefix,
)
from treeling.progress import log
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
    segmenter: dict[str, Any] | None = None
    calibration: Calibration = Calibration()
    record: Record = Record()
    may_hold_rare_words: bool = False  # of raw text, which format 1 did not leave out


@dataclass(eq=False, repr=False)
class Model:
    network: Network
    origin: Origin
    segmenter: Segmenter | None = None  # without one, text is cut by Unicode's rules
    calibration: Calibration = field(default_factory=Calibration)
    record: Record = field(default_factory=Record)
    may_hold_rare_words: bool = False


MODEL = FolderFormat(
    "a model", "train", "model.json", Manifest, version=2, migrations=MODEL_MIGRATIONS
)


def save_model(model: Model, folder: Path, *, force: bool) -> None:
    network = model.network
    recipe, tensors, adaptation = network.recipe, live_weights(network), None
    if encoder := network.encoder:
        recipe, adaptation = (
            recipe.with_encoder(name=encoder.source.base),
            encoder.source.adaptation,
        )
        tensors |= with_prefix(ADAPTATION, encoder.source.weights)
        tensors[SIGNATURE] = encoder.signature()
    manifest = Manifest(
        recipe=recipe,
        origin=model.origin,
        adaptation=adaptation,
        vocabulary=network.vocabulary,
        segmenter=json.loads(model.segmenter.to_json()) if model.segmenter else None,
        calibration=model.calibration,
        record=model.record,
        may_hold_rare_words=model.may_hold_rare_words,
    )
    MODEL.check_destination(folder, force=force)
    _set_edited_card_aside(folder)
    MODEL.write(folder, manifest, tensors, force=force, card=_card(manifest))


def _card(manifest: Manifest) -> str:
    return write_card(manifest.recipe, manifest.vocabulary, manifest.record, manifest.origin.seed)


def _set_edited_card_aside(folder: Path) -> None:
    if not (card := folder / CARD).is_file():
        return
    old = MODEL.peek(folder)
    if not old or card.read_bytes() != _card(old).encode(errors="replace"):
        places = (folder / f"README.{number}.md" for number in count(1))
        aside = card.rename(next(place for place in places if not place.exists()))
        log.warning("warning: %s may have been edited, so it is kept as %s", card, aside.name)


def load_model(name: StrPath, encoder: StrPath | None = None) -> Model:
    """`encoder` says where the model's base encoder is now, if it has moved."""
    folder = find_folder(name, [MODEL.manifest_name, WEIGHTS])
    manifest, tensors = MODEL.read(folder)
    recipe = manifest.recipe
    source = Source(recipe.encoder.name, manifest.adaptation, take_prefixed(ADAPTATION, tensors))
    if encoder:
        source = replace(source, base=absolute_name(str(encoder)))
    words = open_encoder(recipe, source)
    with reporting_damage(folder):
        segmenter = Segmenter(json.dumps(manifest.segmenter)) if manifest.segmenter else None
        signature = tensors.pop(SIGNATURE) if words else None
        if not words or signature is None or len(signature) == words.size:
            network = Network(recipe, manifest.vocabulary, words)
            restore_weights(network, tensors)
            if not words or signature is None or is_same_signature(words.signature(), signature):
                return Model(
                    network,
                    manifest.origin,
                    segmenter,
                    manifest.calibration,
                    manifest.record,
                    manifest.may_hold_rare_words,
                )
    raise ModelError(
        f"{folder}: the encoder {source.base} is not the one that this model was trained on. "
        "Give the original's place with --encoder, or train again."
    )
