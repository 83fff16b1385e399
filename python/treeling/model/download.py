"""Finding a model: in a folder, or on the Hugging Face Hub."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from treeling.errors import ModelError, brief
from treeling.files import StrPath

_HUB_NAME = re.compile(r"((\w[\w.-]*)/\w[\w.-]*)(?:@([\w./-]+))?", re.ASCII)


def find_folder(model: StrPath, files: Sequence[str]) -> Path:
    """A string `OWNER/NAME` or `OWNER/NAME@REVISION` is on the Hub, unless OWNER is a folder here:
    a slip in a path is not sent anywhere. Only `files` are fetched."""
    match = _HUB_NAME.fullmatch(model) if isinstance(model, str) else None
    if not match or os.path.lexists(match[2]):
        return Path(model)
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(match[1], revision=match[3], allow_patterns=[*files]))
    except (OSError, ValueError) as error:
        raise ModelError(
            f"{model}: no such folder, and the Hugging Face Hub does not supply it: "
            f"{brief(error)}. Check the name and your connection."
        ) from error
