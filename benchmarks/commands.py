"""What a whole command costs, in a process of its own. Needs Linux."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from unittest.mock import patch

from finename.models.cache import cache_folder


class Spent(NamedTuple):
    seconds: float
    core_seconds: float
    gigabytes: float


# A child's peak memory starts from its parent's, so the command gets a small parent of its own.
_LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e9)
"""


def finename(*arguments: object) -> Spent:
    command = [sys.executable, "-c", _LAUNCHER, sys.executable, "-m", "finename"]
    started = time.perf_counter()
    printed = subprocess.check_output([*command, *map(str, arguments)])
    return Spent(time.perf_counter() - started, *map(float, printed.split()))


@contextmanager
def empty_cache() -> Iterator[Path]:
    """A scratch folder, which is the cache while it lasts. Only the converted models are in it."""
    with TemporaryDirectory() as scratch:
        (cache_folder() / "int8").mkdir(parents=True, exist_ok=True)
        Path(scratch, "int8").symlink_to(cache_folder() / "int8")
        with patch.dict(os.environ, FINENAME_CACHE=scratch):
            yield Path(scratch)
