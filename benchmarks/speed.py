"""The whole `finename discover` command beside the obvious script, on photos not yet cached.

The script is timed without its start-up, and the command with it. Run this on an idle machine.
"""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from benchmarks import peak, table
from benchmarks.fitting import lexicon
from benchmarks.photo_sets import DATA, engine
from finename.arrays import unit
from finename.machine import cores
from finename.metrics.matching import matched
from finename.models.int8.runtime import machine
from finename.tables.reader import read_table
from finename.threads import in_threads

_PHOTOS, _LARGE_PHOTOS = 1000, 400
# The script's time is linear in the photos, and on large ones a part of them measures it.
_LARGE_FOR_SCRIPT = 160
_UNCHANGED_FILES = 10_000


def main() -> None:
    rows = read_table(DATA / "flowers" / "labels.csv", ["file", "label"])
    truth = {Path(row.cells["file"]).name: row.cells["label"] for row in rows}
    chosen = sorted((DATA / "flowers" / row.cells["file"] for row in rows), key=lambda p: p.name)
    with TemporaryDirectory() as scratch:
        work = Path(scratch)
        os.environ["FINENAME_CACHE"] = str(work / "cache")
        _copies(chosen[:2], work / "two", large=False)
        cold, warm = (_discover(work / "two", work / name) for name in ("cold", "warm"))
        print(f"{machine()}, {cores()} cores, on {engine(False).device}.")
        print(f"The one-off conversion to int8 takes {cold - warm:.0f} s.")
        peaks = peak.measured_peak(int8=False), peak.measured_peak(int8=True)
        print(f"Measured peak: {peaks[0] / 1e9:.0f} GFLOP/s in fp32, {peaks[1] / 1e9:.0f} in int8.")
        table.header(
            "Flowers",
            *("script, photos/s", "`discover`, photos/s", "ratio", "script, cACC"),
            *("`discover`, cACC", "script, % of fp32 peak", "`discover`, % of int8 peak"),
        )
        for large, count in ((False, _PHOTOS), (True, _LARGE_PHOTOS)):
            _compare(_copies(chosen[:count], work / f"large-{large}", large), large, truth, peaks)
        _unchanged(chosen[:100], work)


def _compare(folder: Path, large: bool, truth: dict[str, str], peaks: tuple[float, float]) -> None:
    names, part = sorted(path.name for path in folder.iterdir()), folder
    if large:
        part = _copies(
            [folder / n for n in names[:_LARGE_FOR_SCRIPT]], folder.with_name("part"), False
        )
    vectors = folder.with_suffix(".npy")
    command = [sys.executable, "-m", "benchmarks.obvious", str(part), str(vectors)]
    command.append(engine(False).device)
    seconds = float(subprocess.run(command, check=True, capture_output=True).stdout.split()[-1])
    script_rate = len(np.load(vectors)) / seconds
    rate = len(names) / _discover(folder, folder.with_suffix(".run"))

    true = np.array([truth[name] for name in names])
    labels = read_table(folder.with_suffix(".run") / "labels.csv", ["file", "class_id"])
    found = np.array([row.cells["class_id"] for row in labels])
    kinds = lexicon().kinds_at_hand.names
    nearest = (unit(np.load(vectors)) @ kinds.texts.T + kinds.priors).argmax(axis=1)
    table.row(
        f"{len(names):,} " + ("12-megapixel copies" if large else "at their own size"),
        *(script_rate, rate, rate / script_rate),
        "" if large else float(100 * matched(nearest, true).mean()),
        float(100 * matched(found, true).mean()),
        100 * script_rate * peak.operations_a_photo(product=False) / peaks[0],
        100 * rate * peak.operations_a_photo(product=True) / peaks[1],
    )


def _unchanged(photos: list[Path], work: Path) -> None:
    """Copies stand in for distinct photos here, since only the second run is timed."""
    folder = work / "many"
    for copy in range(_UNCHANGED_FILES // len(photos)):
        _copies(photos, folder / str(copy), large=False)
    _discover(folder, work / "many.run")
    seconds = _discover(folder, work / "many.run")
    print(f"\nRunning again on {_UNCHANGED_FILES:,} unchanged files takes {seconds:.1f} s.")


def _copies(photos: list[Path], folder: Path, large: bool) -> Path:
    folder.mkdir(parents=True)
    # A camera's noise, without which an enlargement would be unfairly small and quick to decode.
    noise = Image.effect_noise((4000, 3000), 40).convert("RGB")

    def copy(path: Path) -> None:
        if large:
            enlarged = Image.open(path).convert("RGB").resize(noise.size, Image.Resampling.BILINEAR)
            Image.blend(enlarged, noise, 0.08).save(folder / path.name, quality=90)
        else:
            shutil.copyfile(path, folder / path.name)

    list(in_threads(copy, photos, ahead=8))
    return folder


def _discover(photos: Path, run: Path) -> float:
    started = time.perf_counter()
    command = [sys.executable, "-m", "finename", "discover", str(photos), "--out", str(run)]
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - started
