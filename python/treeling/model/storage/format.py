"""This module reads and writes folders of one JSON manifest and one safetensors file.

They hold no pickle and no code.
"""

import hashlib
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any, Generic, TypeVar

import safetensors
from pydantic import ValidationError
from torch import Tensor

from treeling._util.files import is_clutter, open_output, scratch_beside
from treeling.errors import InputError, ModelError
from treeling.model.migrations import Migration
from treeling.model.storage.places import find_encoder, hide_path, remember_encoder
from treeling.model.storage.tensorfile import read_tensors, serialized
from treeling.recipes import describe_problems
from treeling.recipes.settings import Strict

WEIGHTS = "weights.safetensors"
CARD = "README.md"
# New weights wait under this name while their manifest takes the old one's place.
NEXT_WEIGHTS = ".next.safetensors"

ManifestT = TypeVar("ManifestT", bound=Strict)


@dataclass(frozen=True)
class FolderFormat(Generic[ManifestT]):
    """A folder format describes one kind of folder: a model, or an adapted encoder."""

    noun: str  # with its article
    command: str
    manifest_name: str
    schema: type[ManifestT]
    encoder_keys: Sequence[str]  # the way through the manifest to the base encoder's name
    version: int
    migrations: Sequence[Migration] = ()  # from format 1 up to `version`

    def is_at(self, folder: Path) -> bool:
        """Return whether `folder` has the files of this format, whole or not."""
        has_weights = any((folder / name).is_file() for name in (WEIGHTS, NEXT_WEIGHTS))
        return has_weights and (folder / self.manifest_name).is_file()

    def check_destination(self, folder: Path, *, force: bool) -> None:
        """Raise an error if writing to `folder` would lose something."""
        if self.is_at(folder):
            if not force:
                raise InputError(f"{folder}: already holds {self.noun}. Add --force to replace it.")
        elif folder.exists() and (
            not folder.is_dir() or not all(map(is_clutter, folder.iterdir()))
        ):
            raise InputError(
                f"{folder}: exists and is not {self.noun}. Choose a new or empty folder."
            )

    def write(
        self,
        folder: Path,
        manifest: ManifestT,
        tensors: dict[str, Tensor],
        *,
        force: bool,
        card: str | None = None,
    ) -> None:
        """Write the folder so that a crash leaves either the old content or the new."""
        self.check_destination(folder, force=force)
        folder = folder.resolve()
        with scratch_beside(folder) as scratch:
            staged, hasher = scratch / "folder", hashlib.sha256()
            with open_output(staged / WEIGHTS, folder / WEIGHTS) as file:
                for part in serialized(tensors):
                    file.write(part)
                    hasher.update(part)
            document = manifest.model_dump(mode="json") | {"weights_sha256": hasher.hexdigest()}
            section, key = self._encoder_entry(document)
            if Path(section[key]).is_absolute():
                remember_encoder(section[key], hasher.hexdigest())
                section[key] = hide_path(section[key])
            header = {"format": self.version, "manifest_sha256": _manifest_sha256(document)}
            text = json.dumps(header | document, ensure_ascii=False, indent=1)
            contents = {self.manifest_name: text.encode(errors="backslashreplace")}
            if card:
                contents[CARD] = card.encode(errors="replace")
            for name, content in contents.items():
                with open_output(staged / name, folder / name) as file:
                    file.write(content)
            if folder.exists():  # file by file, since the user may keep notes in it
                (staged / WEIGHTS).replace(folder / NEXT_WEIGHTS)
                for name in contents:
                    (staged / name).replace(folder / name)
                (folder / NEXT_WEIGHTS).replace(folder / WEIGHTS)
            else:
                staged.replace(folder)

    def peek(self, folder: Path) -> ManifestT | None:
        """Return the manifest, or None if the folder is missing or damaged."""
        try:
            return self._check(folder)[0]
        except ModelError:
            return None

    def read(self, folder: Path) -> tuple[ManifestT, dict[str, Tensor]]:
        """Return the manifest, migrated if it is of an earlier format, and the tensors."""
        manifest, weights = self._check(folder)
        with reporting_damage(folder / WEIGHTS):
            return manifest, read_tensors(weights)

    def _check(self, folder: Path) -> tuple[ManifestT, Path]:
        """Return the manifest, and the file of weights that has its checksum."""
        if not (folder / self.manifest_name).is_file():
            cause = f"it has no {self.manifest_name}" if folder.exists() else "no such folder"
            raise ModelError(
                f"{folder}: not {self.noun}: {cause}. "
                f"Name a folder that `treeling {self.command}` wrote."
            )
        with reporting_damage(folder / self.manifest_name):
            document = dict(json.loads((folder / self.manifest_name).read_bytes()))
            if (version := document.pop("format")) not in range(1, self.version + 1):
                raise ModelError(
                    f"{folder}: has format {version}, and this version of Treeling reads "
                    f"no format after {self.version}. Upgrade Treeling."
                )
            stored_checksum = document.pop("manifest_sha256", None)
            checksum = _manifest_sha256(document)
            weights_checksum = document.pop("weights_sha256")
            for migrate in self.migrations[version - 1 :]:
                migrate(document)
            manifest = self.schema.model_validate(document)
            if stored_checksum not in (checksum, None):
                raise ValueError("it has been edited, and its weights would be misread")
        with reporting_damage(folder / WEIGHTS):
            for path in filter(Path.is_file, (folder / WEIGHTS, folder / NEXT_WEIGHTS)):
                with path.open("rb") as file:
                    if hashlib.file_digest(file, "sha256").hexdigest() == weights_checksum:
                        break
            else:
                raise ValueError(f"it is missing, or lacks the checksum in {self.manifest_name}")
        section, key = self._encoder_entry(document)
        place = find_encoder(section[key], folder, weights_checksum)
        return _replaced(manifest, self.encoder_keys, place), path

    def _encoder_entry(self, document: dict[str, Any]) -> tuple[dict[str, Any], str]:
        *sections, key = self.encoder_keys
        return reduce(getitem, sections, document), key


def _replaced(settings: ManifestT, keys: Sequence[str], value: object) -> ManifestT:
    """Return a copy of nested settings, with `value` at the end of the path `keys`."""
    key, *rest = keys
    new = _replaced(getattr(settings, key), rest, value) if rest else value
    return settings.model_copy(update={key: new})


def _manifest_sha256(document: dict[str, Any]) -> str:
    """Return a checksum of a manifest's content, which its layout does not change."""
    return hashlib.sha256(json.dumps(document, sort_keys=True).encode()).hexdigest()


@contextmanager
def reporting_damage(path: Path | str) -> Iterator[None]:
    """Turn the errors that a damaged file causes into a `ModelError` that names `path`."""
    try:
        yield
    except (
        OSError,
        ValueError,
        TypeError,
        KeyError,
        AttributeError,
        RecursionError,
        safetensors.SafetensorError,
    ) as error:
        cause = str(error)
        if isinstance(error, ValidationError):
            cause = describe_problems(error)
        elif isinstance(error, KeyError):
            cause = f"it lacks {error}"
        raise ModelError(f"{path}: damaged: {cause}. Copy it again, or make it anew.") from error
