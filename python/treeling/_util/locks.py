"""This module keeps two runs from writing one output."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from treeling._util import distributed
from treeling.errors import InputError


@contextmanager
def locked(output: Path) -> Iterator[None]:
    """Lock an output for the length of a block. The main process holds the lock for all."""
    place = output.resolve()
    lock = FileLock(place.parent / f".{place.name}.lock", blocking=False)

    def acquire() -> None:
        try:
            lock.acquire()
        except Timeout as error:
            raise InputError(
                f"{output}: another run is writing it. Wait for that one, or choose another output."
            ) from error
        except OSError as error:
            raise InputError(
                f"{output}: cannot be written: {error.strerror}. Choose another output."
            ) from error

    distributed.run_on_main(acquire)
    try:
        if distributed.all_reduce_sum([not Path(lock.lock_file).exists()])[0]:
            raise InputError(f"{output}: not all machines see it. Put it on a shared file system.")
        yield
    finally:
        if lock.is_locked:
            with suppress(OSError):  # while it is still ours; Windows does it on release
                Path(lock.lock_file).unlink()
            lock.release()
