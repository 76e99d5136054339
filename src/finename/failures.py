"""Faults of the machine, as the one sentence that users see."""

import errno
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from finename.database import is_damage
from finename.errors import FinenameError
from finename.models.cache import cache_folder
from finename.models.device import gpu_fault

_NO_MEMORY = "There is not enough memory for this run."


def check_writable(output: Path, flag: str) -> None:
    """Refuse, before the long work, a file or folder that could not be written at its end."""
    nearest = next(path for path in (output, *output.absolute().parents) if path.exists())
    if nearest == output and output.is_file():  # It is replaced by one written beside it.
        nearest = output.resolve().parent
    elif nearest != output and not nearest.is_dir():
        raise FinenameError(f"{nearest} is a file: give {flag} another place.")
    if not os.access(nearest, os.W_OK):
        raise FinenameError(f"{nearest} is read-only: give {flag} another place.")


@contextmanager
def plain_errors(destination: Path) -> Iterator[None]:
    """`destination` is where the job writes, besides the cache."""
    places = f"{destination} or the cache in {cache_folder()}"
    full = f"The disk is full: free some room for {places}, and run the command again to go on."
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise FinenameError(full) from error
        raise FinenameError(
            f"Cannot use {error.filename or places}: {error.strerror or error}."
        ) from error
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL:
            raise FinenameError(full) from error
        if is_damage(error):  # The cache reports its own.
            raise FinenameError(
                f"The database of the run is damaged ({error}): restore it, or start another run."
            ) from error
        raise FinenameError(f"A database in {places} cannot be used: {error}.") from error
    except MemoryError as error:
        raise FinenameError(_NO_MEMORY) from error
    except RuntimeError as error:
        if "DefaultCPUAllocator" in str(error):  # torch raises no MemoryError.
            raise FinenameError(_NO_MEMORY) from error
        if fault := gpu_fault(error):
            raise FinenameError(f"The GPU {fault}: add --device cpu.") from error
        raise
