"""This module hides a local encoder's path from a folder that may be published, and finds it.

The folder has only the encoder's own name, as `./NAME`. Its path stays in the user's data folder,
in a note that is named after the checksum of the weights, so that copies and moved folders find it.
"""

import getpass
import os
import re
from contextlib import suppress
from pathlib import Path, PureWindowsPath

import platformdirs

from treeling._util.files import StrPath, open_output
from treeling._util.progress import log
from treeling.errors import InputError

LOCAL = "./"
UNNAMED = "folder"


def public_name(path: StrPath) -> str:
    """Return the last part of a path from any system, unless that gives the user's name away."""
    name = PureWindowsPath(path).name.encode(errors="replace").decode()
    with suppress(OSError, KeyError):  # a user may have no name
        user = re.escape(getpass.getuser())
        if re.search(rf"(?<![^\W_]){user}(?![^\W\d_])", name, re.IGNORECASE):  # as a whole word
            return UNNAMED
    return name or UNNAMED


def hide_path(path: StrPath) -> str:
    """Return `./NAME`, which stands for a local path in a stored folder."""
    return LOCAL + public_name(path)


def remember_encoder(encoder: str, checksum: str) -> None:
    """Note an encoder's path in the user's data folder, under the weights' checksum."""
    try:
        with open_output(_note(checksum)) as file:
            file.write(os.fsencode(encoder))
    except (OSError, InputError) as error:
        log.warning(
            "warning: the encoder's place cannot be noted (%s). "
            "Keep %s beside the output, or name it with --encoder.",
            error,
            encoder,
        )


def find_encoder(name: str, folder: Path, checksum: str) -> str:
    """Return the path that `hide_path` hid: as noted, or else in `folder` or above it.

    Any other name is returned as it is, and so is one that is not found.
    """
    if not name.startswith(LOCAL):
        return name
    folder = folder.resolve()
    places = [above / Path(name).name for above in (folder, *folder.parents)]
    with suppress(OSError):
        places.insert(0, Path(os.fsdecode(_note(checksum).read_bytes())))
    # Unlike Path.is_file, this passes over a folder that may not be entered.
    found = (place for place in places if os.path.isfile(place / "config.json"))  # noqa: PTH113
    return str(next((place.resolve() for place in found), name))


def _note(checksum: str) -> Path:
    return platformdirs.user_data_path("treeling") / "encoders" / checksum
