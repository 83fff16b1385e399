"""This module describes an encoder: a pretrained base, and what `adapt` added to it."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

import safetensors.torch
from torch import Tensor

from treeling._util.files import absolute_name
from treeling.errors import ModelError
from treeling.model.encoder import downloads
from treeling.model.encoder.names import HubName, without_revision
from treeling.model.privacy.personal import is_personal
from treeling.model.storage.format import FolderFormat
from treeling.model.storage.places import LOCAL
from treeling.recipes.settings import LanguageModule, Strict
from treeling.translit import LATEST_READING, Scheme, load_scheme

ROWS = "rows"


class Piece(NamedTuple):
    """A piece is a subword that `adapt` added to the vocabulary."""

    text: str
    log_probability: float  # SentencePiece chooses among pieces by it


class Adaptation(Strict):
    """An adaptation lists what `adapt` added to a base encoder, apart from the weights."""

    scheme: str  # the romanisation table itself
    pieces: tuple[Piece, ...]
    modules: dict[LanguageModule, dict[str, Any]]  # configurations as `adapters` writes them
    reading: int = 1  # the version of normalisation and romanisation that it learned


class EncoderManifest(Strict):
    """An adapted encoder's manifest is the content of its encoder.json."""

    base: str
    job_sha256: str
    held_out_loss: dict[str, tuple[float, float]]  # before and after each stage
    adaptation: Adaptation


ADAPTED_ENCODER = FolderFormat(
    "an adapted encoder", "adapt", "encoder.json", EncoderManifest, ["base"], version=1
)


@dataclass(frozen=True)
class EncoderSpec:
    """An encoder spec holds all that is needed to build an encoder, but loads no base model."""

    base: str  # a folder, or a name on the Hub
    adaptation: Adaptation | None = None
    # ROWS, the base's signatures, and "MODULE/NAME" for each weight of a language module.
    weights: dict[str, Tensor] = field(default_factory=dict)

    @classmethod
    def open(cls, name: str) -> Self:
        """Return the spec of an adapted encoder's folder, or of a pretrained encoder."""
        if not (Path(name) / ADAPTED_ENCODER.manifest_name).exists():
            return cls(absolute_name(name)).pinned()
        manifest, weights = ADAPTED_ENCODER.read(Path(name))
        if manifest.base.startswith(LOCAL):
            raise ModelError(
                f"{name}: was adapted from the local encoder {Path(manifest.base).name}, which is "
                "not found. Put that folder, or a link to it, beside this one under that name."
            )
        return cls(manifest.base, manifest.adaptation, weights).pinned()

    def pinned(self) -> Self:
        """Return this spec with a base on the Hub named as NAME@COMMIT."""
        return replace(self, base=downloads.pin(self.base))

    @property
    def modules(self) -> dict[LanguageModule, dict[str, Any]]:
        """Return the configuration of each language module."""
        return self.adaptation.modules if self.adaptation else {}

    @property
    def pieces(self) -> tuple[Piece, ...]:
        """Return the pieces that were added to the base's vocabulary."""
        return self.adaptation.pieces if self.adaptation else ()

    def scheme(self, reading: int = LATEST_READING) -> Scheme:
        """Return the romanisation scheme that it was adapted with, or else the default one.

        `reading` is that of the default one. An adapted encoder has its own.
        """
        if self.adaptation:
            return Scheme(self.adaptation.scheme, "the encoder", self.adaptation.reading)
        return load_scheme(None, reading)

    def with_only_modules(self, names: Collection[LanguageModule]) -> Self:
        """Return this spec with only these language modules, in this order."""
        if not self.adaptation:
            return self
        modules = {name: self.modules[name] for name in names}
        dropped = tuple(f"{name}/" for name in self.modules if name not in names)
        return replace(
            self,
            adaptation=self.adaptation.model_copy(update={"modules": modules}),
            weights={key: w for key, w in self.weights.items() if not key.startswith(dropped)},
        )

    def with_module(
        self, name: LanguageModule, config: dict[str, Any], weights: dict[str, Tensor]
    ) -> Self:
        """Return this spec with one more language module, which replaces any of its name."""
        others = self.with_only_modules([other for other in self.modules if other != name])
        assert others.adaptation, "a pretrained encoder has no scheme to keep with a module"
        modules = others.modules | {name: config}
        adaptation = others.adaptation.model_copy(update={"modules": modules})
        return replace(self, adaptation=adaptation, weights=others.weights | weights)

    def public_pieces(self) -> list[int]:
        """Return the indices of the new pieces that are saved, in the order of their texts."""
        texts = [piece.text for piece in self.pieces]
        kept = (at for at, text in enumerate(texts) if not is_personal(text))
        return sorted(kept, key=texts.__getitem__)

    def scrubbed(self) -> Self:
        """Return this spec with its new pieces sorted, and with no long number among them."""
        return self.with_pieces(self.public_pieces())

    def with_pieces(self, kept: list[int]) -> Self:
        """Return this spec with only the new pieces at these indices, in this order."""
        if not (self.adaptation and self.pieces):
            return self
        pieces = tuple(self.pieces[at] for at in kept)
        adaptation = self.adaptation.model_copy(update={"pieces": pieces})
        weights = self.weights | {ROWS: self.weights[ROWS][kept]}
        return replace(self, adaptation=adaptation, weights=weights)

    def save(
        self, folder: Path, job_sha256: str, losses: dict[str, tuple[float, float]], *, force: bool
    ) -> None:
        """Write the scrubbed spec as an adapted encoder's folder."""
        saved = self.scrubbed()
        assert saved.adaptation, "a pretrained encoder has nothing of ours to save"
        manifest = EncoderManifest(
            base=self.base, job_sha256=job_sha256, held_out_loss=losses, adaptation=saved.adaptation
        )
        ADAPTED_ENCODER.write(folder, manifest, saved.weights, force=force)

    def identity(self) -> str:
        """Return a hash that changes whenever the encoder does. Its base must be downloaded."""
        return self._digest((without_revision(self.base), downloads.revision(self.base)))

    def cache_key(self) -> str:
        """Return such a hash for a pinned spec, whose base need not be downloaded."""
        if HubName.parse(self.base):
            return self._digest((self.base, next(downloads.hub_caches())))
        return self._digest((self.base, downloads.revision(self.base)))

    def _digest(self, base: object) -> str:
        digest = hashlib.sha256(repr(base).encode())
        if self.adaptation:
            digest.update(self.adaptation.model_dump_json(exclude_defaults=True).encode())
            digest.update(safetensors.torch.save(self.weights))
        return digest.hexdigest()
