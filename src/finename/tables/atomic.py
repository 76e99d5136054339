"""Replace a file in one step, so that nobody ever reads half of it."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path to write, and move it onto `path` if the block succeeds.

    The temporary file is hidden, lies in the same folder and has the same suffix, for writers
    that choose a format by it. Its name is fixed, so the next write clears up after a killed one.
    Writers of the same path take turns. Missing folders are made, and `OSError` is let through.
    """
    if path.exists() and not path.is_file():
        yield path  # A pipe or a device is for writing to, and must never be replaced.
        return
    target = Path(os.path.realpath(path))  # Write through a link, as `open` does.
    target.parent.mkdir(parents=True, exist_ok=True)
    # A hash, because the name itself may already be as long as a name can be.
    stem = f".finename-{hashlib.sha256(os.fsencode(target.name)).hexdigest()[:16]}"
    temporary = target.with_name(f"{stem}.partial{target.suffix}")
    with sole_writer(target.with_name(f"{stem}.lock")):
        temporary.unlink(missing_ok=True)
        try:
            yield temporary
            with temporary.open("rb+") as written:
                os.fsync(written.fileno())  # Else a power cut could leave the new name empty.
            with suppress(OSError):  # There may be no old file, or no permissions on this drive.
                shutil.copymode(target, temporary)
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)


@contextmanager
def sole_writer(lock_file: Path) -> Iterator[None]:
    """Wait for any other holder of `lock_file`, and leave no file behind."""
    with FileLock(lock_file):
        try:
            yield
        finally:
            # Removed while still held, so that a waiting writer notices and locks a new file.
            # Windows refuses that, but there filelock removes the file itself.
            with suppress(OSError):
                lock_file.unlink()
