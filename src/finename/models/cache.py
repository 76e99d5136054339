"""The cache folder. Everything in it can be made again, so clearing it breaks no run."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_path

from finename.database import is_damage
from finename.errors import FinenameError

# Only these are ever deleted, in case FINENAME_CACHE names a folder that holds other things.
_PARTS = ("vectors", "boxes", "int8")


def cache_folder() -> Path:
    return Path(os.environ.get("FINENAME_CACHE") or user_cache_path("finename", appauthor=False))


def part_sizes() -> dict[str, int]:
    """The bytes that each part of the cache takes."""
    return {
        part: sum(f.stat().st_size for f in (cache_folder() / part).rglob("*") if f.is_file())
        for part in _PARTS
    }


def clear() -> None:
    for part in _PARTS:
        if (cache_folder() / part).exists():
            # OpenVINO makes these read-only, and Windows would then refuse to delete them.
            for compiled_graph in (cache_folder() / part).glob("*/*.blob"):
                compiled_graph.chmod(0o600)
            shutil.rmtree(cache_folder() / part)


@contextmanager
def damage_explained() -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        if not is_damage(error):
            raise
        raise FinenameError(
            f"The cache in {cache_folder()} is damaged: run `finename cache clear`, which breaks "
            "no run."
        ) from error
