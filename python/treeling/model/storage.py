"""Folders of one JSON manifest and one safetensors file: no pickle and no code."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

import safetensors.torch
from pydantic import ValidationError
from torch import Tensor

from treeling.errors import InputError, ModelError
from treeling.files import is_clutter, open_output, scratch_beside
from treeling.recipes import describe_problems
from treeling.recipes.settings import Strict

WEIGHTS = "weights.safetensors"
CARD = "README.md"
# New weights wait under this name while their manifest takes the old one's place.
NEXT_WEIGHTS = ".next.safetensors"

Manifest = TypeVar("Manifest", bound=Strict)


@dataclass(frozen=True)
class FolderFormat(Generic[Manifest]):
    noun: str  # with its article
    command: str
    manifest_name: str
    schema: type[Manifest]
    version: int

    def is_at(self, folder: Path) -> bool:
        has_weights = any((folder / name).is_file() for name in (WEIGHTS, NEXT_WEIGHTS))
        return has_weights and (folder / self.manifest_name).is_file()

    def check_destination(self, folder: Path, *, force: bool) -> None:
        """Refuse to write where something would be lost."""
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
        manifest: Manifest,
        tensors: dict[str, Tensor],
        *,
        force: bool,
        card: str | None = None,
    ) -> None:
        self.check_destination(folder, force=force)
        weights = safetensors.torch.save(tensors)
        document = manifest.model_dump(mode="json") | {"weights_sha256": _sha256(weights)}
        header = {"format": self.version, "manifest_sha256": _manifest_sha256(document)}
        text = json.dumps(header | document, ensure_ascii=False, indent=1)
        contents = {WEIGHTS: weights, self.manifest_name: text.encode(errors="backslashreplace")}
        contents |= {CARD: card.encode(errors="replace")} if card else {}
        folder = folder.resolve()
        with scratch_beside(folder) as scratch:
            staged = scratch / "folder"
            for name, content in contents.items():
                with open_output(staged / name, folder / name) as file:
                    file.write(content)
            if folder.exists():  # file by file, since the user may keep notes in it
                (staged / WEIGHTS).replace(folder / NEXT_WEIGHTS)
                for name in [*contents][1:]:
                    (staged / name).replace(folder / name)
                (folder / NEXT_WEIGHTS).replace(folder / WEIGHTS)
            else:
                staged.replace(folder)

    def peek(self, folder: Path) -> Manifest | None:
        """The manifest, if the folder is there and whole."""
        try:
            return self.read(folder)[0]
        except ModelError:
            return None

    def read(self, folder: Path) -> tuple[Manifest, dict[str, Tensor]]:
        if not (folder / self.manifest_name).is_file():
            cause = f"it has no {self.manifest_name}" if folder.exists() else "no such folder"
            raise ModelError(
                f"{folder}: not {self.noun}: {cause}. "
                f"Name a folder that `treeling {self.command}` wrote."
            )
        with reporting_damage(folder / self.manifest_name):
            document = dict(json.loads((folder / self.manifest_name).read_bytes()))
            if (version := document.pop("format")) != self.version:
                raise ModelError(
                    f"{folder}: has format {version}, and this version of Treeling reads "
                    f"format {self.version}. Upgrade Treeling."
                )
            found, checksum = document.pop("manifest_sha256", None), _manifest_sha256(document)
            weights_checksum = document.pop("weights_sha256")
            manifest = self.schema.model_validate(document)
            if found not in (checksum, None):
                raise ValueError("it has been edited, and its weights would be misread")
        with reporting_damage(folder / WEIGHTS):
            for path in filter(Path.is_file, (folder / WEIGHTS, folder / NEXT_WEIGHTS)):
                if _sha256(weights := path.read_bytes()) == weights_checksum:
                    return manifest, safetensors.torch.load(weights)
            raise ValueError(f"it is missing, or lacks the checksum in {self.manifest_name}")


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _manifest_sha256(document: dict[str, Any]) -> str:
    """Of the content, however it is laid out."""
    return _sha256(json.dumps(document, sort_keys=True).encode())


@contextmanager
def reporting_damage(path: Path | str) -> Iterator[None]:
    try:
        yield
    except (
        OSError,
        ValueError,
        TypeError,
        KeyError,
        RecursionError,
        safetensors.SafetensorError,
    ) as error:
        cause = str(error)
        if isinstance(error, ValidationError):
            cause = describe_problems(error)
        elif isinstance(error, KeyError):
            cause = f"it lacks {error}"
        raise ModelError(f"{path}: damaged: {cause}. Copy it again, or make it anew.") from error
