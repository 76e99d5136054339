"""The cache folder. Everything in it can be made again, so clearing it breaks no run."""

import os
import shutil
from pathlib import Path

from platformdirs import user_cache_path

# Only these are ever deleted, in case FINENAME_CACHE names a folder that holds other things.
_PARTS = ("vectors", "int8")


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
            shutil.rmtree(cache_folder() / part)
