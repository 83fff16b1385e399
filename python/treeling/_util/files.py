"""This module opens files. `-` is the standard stream, and an output is whole or absent."""

import errno
import glob
import gzip
import lzma
import os
import shutil
import stat
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from io import BufferedReader
from pathlib import Path
from typing import IO, Any, TypeAlias, cast

import platformdirs

from treeling.errors import InputError

StrPath: TypeAlias = str | os.PathLike[str]
Paths: TypeAlias = StrPath | Sequence[StrPath] | None

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_STANDARD_OUTPUT = ("-", "/dev/stdout")  # which may be a file that is appended to
_WRITABLE = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH
_MANIFESTS = ("model.json", "encoder.json")
_MODEL_FILES = (*_MANIFESTS, "weights.safetensors", "sentences.npy", "readme.md")
_SPOOLED = "standard output, or its copy in the temporary folder"
_UNPACKERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open}
_PACKERS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": lambda file: gzip.GzipFile("", "wb", 6, file, mtime=0),
    ".xz": partial(lzma.LZMAFile, mode="wb"),
}


def display_name(path: StrPath) -> str:
    """Return what messages call an input. Bytes that are not UTF-8 are shown as escapes."""
    return "standard input" if path == "-" else os.fsencode(path).decode(errors="backslashreplace")


def cache_root() -> Path:
    """Return the folder for all that Treeling can make again."""
    return Path(os.environ.get("TREELING_CACHE") or platformdirs.user_cache_dir("treeling"))


def absolute_name(name: str) -> str:
    """Return a name for a folder or Hub model that means the same from any working directory."""
    return str(Path(name).resolve()) if Path(name).is_dir() else name


def as_list(paths: Paths) -> list[StrPath]:
    """Return no path, one path or several as a list."""
    given = [paths] if isinstance(paths, str | os.PathLike) else list(paths or ())
    if not all(isinstance(path, str | os.PathLike) for path in given):
        raise InputError("the data must be files. Write it with corpus.write, and give the path.")
    return given


def split_name(argument: str) -> tuple[str | None, str]:
    """Split `NAME=PATH`. The name is None for a bare path, or one that exists as it is written."""
    name, equals, path = argument.partition("=")
    if name and equals and not Path(argument).exists():
        return name, path
    return None, argument


def check_output(output: StrPath | None, inputs: Paths = None, *, force: bool = True) -> None:
    """Refuse an output that cannot be written or may not be replaced, before any work is done.

    Inputs, read-only files and a model's files are never replaced; others only with `force`.
    """
    if output is None or output in _STANDARD_OUTPUT:
        return
    if (place := Path(output)).is_dir():
        raise InputError(f"{output}: is a folder. Name a file for the output.")
    if not is_regular_output(output):
        return
    with scratch_beside(place.resolve()):
        if not place.exists():
            return
    for given in as_list(inputs):
        for path in files_under(given) if Path(given).is_dir() else [given]:
            if is_same_file(path, place):
                raise InputError(f"{output}: is an input too, and would be lost. Choose another.")
    if _is_model_file(place) or _is_model_file(place.resolve()):
        raise InputError(f"{output}: is part of a model or an encoder. Choose another output.")
    _refuse_read_only(output)
    if not force:
        raise InputError(f"{output}: exists already. Choose a new name, or add --force.")


def is_regular_output(path: StrPath) -> bool:
    """Return whether an output is a file, present or not, and no stream, pipe or device."""
    return path not in _STANDARD_OUTPUT and (Path(path).is_file() or not Path(path).exists())


def is_same_file(source: StrPath, output: StrPath | None) -> bool:
    """Return whether an input is the output's file, be it through a link or as standard input."""
    if output is None or not is_regular_output(output):
        return False
    try:
        opened = os.fstat(sys.stdin.fileno()) if source == "-" else Path(source).stat()
        return os.path.samestat(opened, Path(output).stat())
    except OSError:  # one is absent, or standard input is no file
        return False


def _is_model_file(path: Path) -> bool:
    return (
        path.name.lower() in _MODEL_FILES
        and path.with_name("weights.safetensors").exists()
        and any(path.with_name(name).exists() for name in _MANIFESTS)
    )


def _refuse_read_only(path: StrPath) -> None:
    """Refuse a read-only file, which a rename would replace all the same.

    The mode counts too, since root may write everything.
    """
    place = Path(path)
    if place.exists() and not (os.access(place, os.W_OK) and place.stat().st_mode & _WRITABLE):
        raise InputError(f"{path}: is read-only. Choose another output, or make it writable.")


def is_clutter(path: Path) -> bool:
    """Return whether a file is hidden, or one that file managers leave in folders."""
    return path.name.startswith(".") or path.name.lower() in ("desktop.ini", "thumbs.db")


def can_be_reread(path: StrPath) -> bool:
    """Return whether an input can be read twice, which a stream cannot."""
    return path != "-" and not (Path(path).is_fifo() or Path(path).is_char_device())


def files_under(folder: StrPath) -> list[Path]:
    """Return a folder's files at any depth, sorted, following links and leaving out hidden ones."""
    if not os.fspath(folder):
        raise InputError("a path is empty. Name a file or a folder.")
    found = map(Path, glob.glob(f"{glob.escape(os.fspath(folder))}/**", recursive=True))  # noqa: PTH207
    return sorted(path for path in found if path.is_file() and not is_clutter(path))


@contextmanager
def open_input(path: StrPath) -> Iterator[BufferedReader]:
    """Open a file or standard input for reading bytes. A .gz or .xz file is unpacked."""
    if os.environ.get("WORLD_SIZE", "1") != "1" and not can_be_reread(path):
        raise InputError(f"{display_name(path)}: processes cannot share a stream. Name a file.")
    if path == "-":
        yield cast(BufferedReader, sys.stdin.buffer)
        return
    try:
        file = _UNPACKERS.get(Path(path).suffix.lower(), open)(path, "rb")
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}. Check the path.") from error
    with file:
        try:
            yield file
        except (gzip.BadGzipFile, zlib.error, lzma.LZMAError, EOFError) as error:
            raise InputError(
                f"{path}: cannot be unpacked: {error}. Copy it again, or correct its name."
            ) from error


@contextmanager
def scratch_beside(target: Path) -> Iterator[Path]:
    """Make a temporary folder on `target`'s file system, so that moving out of it is atomic."""
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        scratch = tempfile.TemporaryDirectory(prefix=f".{target.name}.", dir=target.parent)
    except OSError as error:
        message = f"{target}: cannot be written: {error.strerror}. Choose another output."
        raise InputError(message) from error
    with scratch as folder:
        yield Path(folder)


def remove_work(folder: Path, suffix: str) -> None:
    """Remove a folder's files with this suffix, half-written ones too, and then it if empty."""
    for path in folder.glob(f"*{suffix}"):
        path.unlink()
    for half_written in folder.glob(f".*{suffix}.*"):
        shutil.rmtree(half_written)
    with suppress(OSError):  # absent, or it holds something that is not ours
        folder.rmdir()


@contextmanager
def open_output(
    path: StrPath | None,
    name: StrPath | None = None,
    *,
    before_replace: Callable[[Path], None] | None = None,
) -> Iterator[IO[bytes]]:
    """Open a file whose content reaches `path`, or standard output, only if the block succeeds.

    If the disk fills up, the error names `name`, or else `path`. `before_replace` is given the
    finished file, and may raise to keep it from taking the place of `path`.
    """
    try:
        with _open_output(path, before_replace) as file:
            yield file
    except OSError as error:
        if error.errno in _NO_ROOM and not error.filename:
            error.filename = _SPOOLED if path is None or path == "-" else os.fspath(name or path)
        raise


def describe_failure(error: OSError) -> str:
    """Return the message for an error of the system, with the remedy for a full disk."""
    place = f"{error.filename}: " if error.filename else ""
    remedy = " Make room, and run the command again." if error.errno in _NO_ROOM else ""
    return f"{place}{error.strerror or error}.{remedy}"


@contextmanager
def _open_output(
    path: StrPath | None, before_replace: Callable[[Path], None] | None
) -> Iterator[IO[bytes]]:
    if path is None or path in _STANDARD_OUTPUT:
        with _spooled(sys.stdout.buffer) as spool:
            yield spool
    elif not is_regular_output(path):  # a pipe or a device
        check_output(path)
        with Path(path).open("wb") as stream, _spooled(stream) as spool:
            yield spool
    else:
        target = Path(path).resolve()
        with scratch_beside(target) as scratch:
            staged = scratch / target.name
            with staged.open("wb") as file:
                with _PACKERS.get(Path(path).suffix.lower(), nullcontext)(file) as packed:
                    yield packed
                file.flush()
                os.fsync(file.fileno())
            _refuse_read_only(path)
            if before_replace:
                before_replace(staged)
            if target.exists():
                shutil.copymode(target, staged)
            staged.replace(target)


@contextmanager
def _spooled(stream: IO[bytes]) -> Iterator[IO[bytes]]:
    with tempfile.TemporaryFile() as spool:
        yield spool
        spool.seek(0)
        shutil.copyfileobj(spool, stream)
        stream.flush()
