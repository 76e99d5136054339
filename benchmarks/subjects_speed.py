"""What finding subjects costs, on photos not yet cached. Run this on an idle machine."""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import table
from benchmarks.photo_sets import DATA, NAMES
from finename.models.cache import cache_folder
from finename.models.int8.runtime import machine


def main() -> None:
    print(machine())
    photos = DATA / "rainforest" / "photos"
    with TemporaryDirectory() as scratch:
        command = ["benchmarks.obvious", str(photos), f"{scratch}/vectors.npy", "cpu"]
        printed = subprocess.run([sys.executable, "-m", *command], check=True, capture_output=True)
        script = float(printed.stdout.split()[-1])
    seconds, gigabytes = _discover(photos)
    table.header("", "script's loop, s", "`discover`, s", "ratio", "peak GB")
    table.row("`rainforest`", script, seconds, f"{script / seconds:.2f}", gigabytes)
    table.header("", "`--subjects whole`, s", "`auto`, s", "% of speed lost")
    for name in NAMES:
        whole, auto = (_discover(DATA / name, "--subjects", way)[0] for way in ("whole", "auto"))
        table.row(name, whole, auto, 100 * (1 - whole / auto))


def _discover(photos: Path, *options: str) -> tuple[float, float]:
    """Its seconds and peak gigabytes, with the converted models at hand and nothing else cached."""
    with TemporaryDirectory() as scratch:
        (cache_folder() / "int8").mkdir(parents=True, exist_ok=True)
        Path(scratch, "int8").symlink_to(cache_folder() / "int8")
        command = [sys.executable, "-m", "finename", "discover", str(photos), *options]
        started = time.perf_counter()
        process = subprocess.Popen(
            [*command, "--out", f"{scratch}/run"],
            env=os.environ | {"FINENAME_CACHE": scratch},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise subprocess.CalledProcessError(status, command)
        return time.perf_counter() - started, usage.ru_maxrss / 1e6
