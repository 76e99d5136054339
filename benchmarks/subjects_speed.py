"""What finding subjects costs, on photos not yet cached. Run this on an idle machine."""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks import table
from benchmarks.photo_sets import DATA, NAMES
from finename.models.cache import cache_folder
from finename.models.int8.runtime import machine


def main() -> None:
    print(machine())
    with TemporaryDirectory() as scratch:
        # The converted models are at hand, and nothing else is cached.
        (cache_folder() / "int8").mkdir(parents=True, exist_ok=True)
        Path(scratch, "int8").symlink_to(cache_folder() / "int8")
        _beside_the_script(Path(scratch))
        _cost_of_choosing(Path(scratch))


def _beside_the_script(cache: Path) -> None:
    photos = DATA / "rainforest" / "photos"
    command = ["benchmarks.obvious", str(photos), str(cache / "script.npy"), "cpu"]
    printed = subprocess.run([sys.executable, "-m", *command], check=True, capture_output=True)
    script, spent = float(printed.stdout.split()[-1]), _discover(photos, cache)
    table.header("", "script's loop, s", "`discover`, s", "ratio", "peak GB")
    ratio = f"{script / spent.seconds:.2f}"
    table.row("`rainforest`", script, spent.seconds, ratio, spent.gigabytes)


def _cost_of_choosing(cache: Path) -> None:
    """Measured on cached vectors, since two first runs differ by more than choosing costs."""
    table.header("Core-seconds", "`--subjects whole`", "added by `auto`", "% of speed lost")
    for name in NAMES:
        first, again, auto = (
            _discover(DATA / name, cache, "--subjects", way).core_seconds
            for way in ("whole", "whole", "auto")
        )
        table.row(name, first, auto - again, 100 * (1 - first / (first + auto - again)))


class _Spent(NamedTuple):
    seconds: float
    core_seconds: float
    gigabytes: float


def _discover(photos: Path, cache: Path, *options: str) -> _Spent:
    with TemporaryDirectory() as scratch:
        command = [sys.executable, "-m", "finename", "discover", str(photos), *options]
        started = time.perf_counter()
        process = subprocess.Popen(
            [*command, "--out", f"{scratch}/run"],
            env=os.environ | {"FINENAME_CACHE": str(cache)},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise subprocess.CalledProcessError(status, command)
        busy = usage.ru_utime + usage.ru_stime
        return _Spent(time.perf_counter() - started, busy, usage.ru_maxrss / 1e6)
