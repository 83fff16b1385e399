"""This module finds an encoder's files, on this machine or on the Hugging Face Hub.

Its libraries are slow to import, so each is imported only where it is needed.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from treeling._util.progress import log
from treeling.errors import ModelError, brief
from treeling.model.encoder.names import HubName, without_revision
from treeling.model.storage.download import explain_hub_failure

MODEL_SUFFIXES = (".json", ".safetensors", ".bin", ".model", ".txt")


def pin(name: str) -> str:
    """Return a name on the Hub as NAME@COMMIT, and a path as it is.

    A branch or a tag means what it meant at the first download, so that no network is needed.
    """
    hub_name = HubName.parse(name)
    if not hub_name:
        return name
    repository, wanted = hub_name
    if hub_name.is_pinned:
        return f"{repository}@{wanted}"
    if folder := next(earlier_downloads(hub_name), None):
        return f"{repository}@{folder.name}"
    from huggingface_hub import hf_hub_download

    *_, cache = hub_caches()
    with fetching(name, "config"):
        config = hf_hub_download(repository, "config.json", revision=wanted, cache_dir=cache)
    return f"{repository}@{Path(config).parent.name}"


def folder_of(name: str) -> Path:
    """Return the folder of an encoder that is on this machine."""
    hub_name = HubName.parse(name)
    if not hub_name:
        return Path(name)
    if folder := next(earlier_downloads(hub_name), None):
        return folder
    raise ModelError(f"the encoder {name} is no longer in the Hub's cache. Run the command again.")


def revision(name: str) -> str:
    """Return a string that changes whenever the files of an encoder on this machine do."""
    if HubName.parse(name):
        return str(folder_of(name))
    files = sorted(file for file in Path(name).glob("*") if file.suffix in MODEL_SUFFIXES)
    return str([(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files])


def earlier_downloads(name: HubName) -> Iterator[Path]:
    """Yield the folders of earlier downloads, which are named after their commit."""
    from huggingface_hub import snapshot_download

    for cache in hub_caches():
        with suppress(OSError, ValueError):
            yield Path(
                snapshot_download(
                    name.repository, revision=name.revision, cache_dir=cache, local_files_only=True
                )
            )


def hub_caches() -> Iterator[str]:
    """Yield the Hub's cache, and then that of transformers if TRANSFORMERS_CACHE moves it."""
    from huggingface_hub import constants

    yield constants.HF_HUB_CACHE
    from transformers.utils import hub

    if hub.TRANSFORMERS_CACHE != constants.HF_HUB_CACHE:
        yield hub.TRANSFORMERS_CACHE


@contextmanager
def fetching(name: str, part: str) -> Iterator[None]:
    """Say that a part of an encoder is being downloaded, and explain a failure."""
    log.info("Fetching %s (%s) from the Hugging Face Hub", without_revision(name), part)
    try:
        with quiet():
            yield
    except Exception as error:
        cause = explain_hub_failure(error) or f"{brief(error)}. Check that it is a whole encoder"
        raise ModelError(
            f"the encoder {name} cannot be loaded: {cause}, or give a local folder with --encoder."
        ) from error


@contextmanager
def quiet() -> Iterator[None]:
    """Hide the reports on layers that we leave out on purpose, and on each retry."""
    levels = {
        logger: logger.level
        for logger in map(logging.getLogger, ("transformers", "huggingface_hub"))
    }
    for logger in levels:
        logger.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        for logger, level in levels.items():
            logger.setLevel(level)
