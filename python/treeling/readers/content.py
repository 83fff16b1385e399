"""This module reads a whole file, as bytes and as text."""

import codecs
import re
from io import BufferedReader

from treeling.errors import InputError

MAX_BYTES = 256 << 20
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # how a zip archive and an old Excel file begin


def read_whole(file: BufferedReader, name: str) -> bytes:
    """Return the content of an open file, unless it is too large to be held in memory."""
    if len(data := file.read(MAX_BYTES + 1)) > MAX_BYTES:
        raise InputError(
            f"{name}: is over {MAX_BYTES >> 20} MiB, the limit for an interlinear file or a "
            "dictionary. Export it in parts."
        )
    return data


def check_not_workbook(data: bytes, name: str) -> None:
    """Refuse data that begins as a spreadsheet's or a word processor's own file does."""
    if data.startswith(_WORKBOOKS):
        raise InputError(
            f"{name}: is a workbook, a document or an archive, not text. "
            "Save it as CSV UTF-8 or as plain text, or unpack it."
        )


def decode_text(data: bytes, name: str) -> str:
    """Return UTF-8, or UTF-16 with its byte order mark, as text whose lines end in LF."""
    check_not_workbook(data, name)
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if is_utf16 else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{name}, line {line}: not UTF-8. It is probably in a legacy code page, such as "
            "Windows-1252, and the file does not say which. Save it as UTF-8."
        ) from None
    if "\0" in text:
        raise InputError(f"{name}: is not UTF-8 text, as it holds zero bytes. Save it as UTF-8.")
    return re.sub(r"\r+\n|\r", "\n", text).replace("\n\ufeff", "\n")
