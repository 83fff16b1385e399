"""This module keeps tensors that can be computed again on disk, within a size bound."""

import hashlib
import os
import shutil
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import safetensors.torch
from torch import Tensor

from treeling._util.files import cache_root, open_output
from treeling._util.progress import log
from treeling.errors import InputError
from treeling.model.storage.tensorfile import serialized

DEFAULT_CACHE_GB = 4
ABANDONED_AFTER_SECONDS = 86_400


def cache_bytes() -> float:
    """Return the most that each kind of cached file may take on disk."""
    given = os.environ.get("TREELING_CACHE_GB") or DEFAULT_CACHE_GB
    try:
        return float(given) * 2**30
    except ValueError:
        raise InputError(f"TREELING_CACHE_GB is {given!r}. Set it to a number.") from None


class CacheEntry:
    """A cache entry is the file for one key, in the folder of its kind."""

    def __init__(self, kind: str, key: str) -> None:
        self._kind, self._limit = kind, cache_bytes()
        self._path = cache_root() / kind / f"{hashlib.sha256(key.encode()).hexdigest()}.{kind}"

    def read(self) -> dict[str, Tensor] | None:
        """Return the tensors, mapped into memory, or None if the file is absent or cut short."""
        with suppress(OSError):  # a read-only cache still serves
            os.utime(self._path)
        with suppress(OSError, RuntimeError, ValueError, safetensors.SafetensorError):
            return safetensors.torch.load_file(self._path)
        return None

    def write(self, tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
        """Store the tensors if it can, and return them, mapped if they were stored."""
        mapped = None
        try:
            with open_output(self._path) as file:
                file.writelines(serialized(tensors))
            mapped = self.read()
            self._evict_oldest(self._path.parent)
        except (OSError, InputError) as error:
            log.warning(
                "%s are not cached (%s). TREELING_CACHE names another folder.",
                self._kind.capitalize(),
                error,
            )
        return mapped or dict(tensors)

    def _evict_oldest(self, folder: Path) -> None:
        used = 0
        with suppress(FileNotFoundError):  # another run is evicting too
            files = folder.glob(f"*.{self._kind}")
            for path in sorted(files, key=lambda path: -path.stat().st_mtime_ns):
                used += path.stat().st_size
                if used > self._limit:
                    with suppress(PermissionError):  # Windows keeps a file that is in use
                        path.unlink()
            for abandoned in folder.glob(f".*.{self._kind}.*"):  # by a run that was killed
                if time.time() - abandoned.stat().st_mtime > ABANDONED_AFTER_SECONDS:
                    shutil.rmtree(abandoned)
