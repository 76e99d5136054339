"""Faults of the machine, as the one sentence that users see."""

import errno
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from finename.database import is_damage
from finename.errors import FinenameError
from finename.models.cache import cache_folder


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
        raise FinenameError("There is not enough memory for this run.") from error
