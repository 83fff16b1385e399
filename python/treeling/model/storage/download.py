"""This module finds a model in a folder or on the Hugging Face Hub."""

import os
import re
from collections.abc import Sequence
from http import HTTPStatus
from pathlib import Path

from treeling._util.files import StrPath
from treeling.errors import ModelError, brief

_HUB_NAME = re.compile(r"((\w[\w.-]*)/\w[\w.-]*)(?:@([\w./-]+))?", re.ASCII)


def find_folder(model: StrPath, files: Sequence[str]) -> Path:
    """Return a model's local folder, after fetching its `files` if it is on the Hub.

    A string `OWNER/NAME` or `OWNER/NAME@REVISION` is on the Hub unless OWNER is a folder here, so
    that a slip in a path is not sent anywhere.
    """
    match = _HUB_NAME.fullmatch(model) if isinstance(model, str) else None
    if not match or os.path.lexists(match[2]):
        return Path(model)
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(match[1], revision=match[3], allow_patterns=[*files]))
    except (OSError, ValueError) as error:
        raise ModelError(
            f"{model}: no such folder, and the Hugging Face Hub does not supply it: "
            f"{explain_hub_failure(error) or brief(error)}."
        ) from error


def explain_hub_failure(error: BaseException | None) -> str | None:
    """Return the cause and the remedy, if a request to the Hub is behind this error."""
    from huggingface_hub import errors

    chain: list[BaseException] = []
    while error is not None and error not in chain:
        chain.append(error)
        error = error.__cause__ or error.__context__
    responses = [getattr(each, "response", None) for each in chain]
    statuses = {response.status_code for response in responses if response is not None}

    def has(kind: type[Exception]) -> bool:
        return any(isinstance(each, kind) for each in chain)

    if has(errors.GatedRepoError):
        return "it is gated. Ask for access on its page on the Hub, and run `hf auth login`"
    if HTTPStatus.TOO_MANY_REQUESTS in statuses:
        return "the Hub is limiting your requests. Wait a few minutes, or run `hf auth login`"
    if has(errors.RevisionNotFoundError):
        return "it has no such revision. Check what follows the @"
    if has(errors.RepositoryNotFoundError):
        return (
            "there is no such repository. Check the name, or run `hf auth login` if it is private"
        )
    if statuses & {HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN}:
        return "access is denied. Check the name and your token, or run `hf auth login`"
    if any(status >= HTTPStatus.INTERNAL_SERVER_ERROR for status in statuses):
        return "the Hub has a fault of its own. Try again later"
    if has(errors.OfflineModeIsEnabled):
        return "it has not been downloaded, and HF_HUB_OFFLINE is set. Unset that for one run"
    if has(errors.LocalEntryNotFoundError) or has(ConnectionError) or has(TimeoutError):
        return "the Hub cannot be reached. Check your connection"
    return None
