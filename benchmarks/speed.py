"""Whole commands beside the obvious scripts, on photos not yet cached. Needs an idle machine.

A script is timed without its start-up, and a command with it.
"""

import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory

from PIL import Image

import finename
from benchmarks import commands, peak, table
from benchmarks.photo_sets import DATA, engine
from finename.machine import cores
from finename.models.int8.runtime import machine
from finename.naming.lexicon.entries import read_entries
from finename.threads import in_threads

_PHOTOS = 1000
# A script's time is linear in the photos. It is taken on a part of them before the command, and
# on another after it, so that a machine's drift falls on both alike.
_FOR_A_SCRIPT = {"embed": 64, "detect": 16}
_PICTURES, _NAMES, _UNCHANGED_FILES = 40, 20_000, 10_000


def main() -> None:
    flowers = sorted((DATA / "flowers").glob("*/*.jpg"), key=lambda path: path.name)
    with TemporaryDirectory() as scratch:
        work = Path(scratch)
        print(f"{machine()}, {cores()} cores, on {engine(False).device}.")
        _warm_up(work)
        table.header("", "Script, ms a photo", "finename", "Ratio", "Peak GB")
        small = _copies(flowers[:_PHOTOS], work / "small")
        script = _compare(f"{_PHOTOS:,} flowers", small, work / "run")
        large = _copies(flowers[:_PHOTOS], work / "large", is_enlarged=True)
        _compare("The same at 12 megapixels", large, work / "large-run")
        _compare("rainforest", DATA / "rainforest" / "photos", work / "rainforest")
        _compare("aquarium", DATA / "aquarium" / "photos", work / "aquarium", "detect")
        with commands.empty_cache():
            each = _one_picture(work / "run", flowers[_PHOTOS:][:_PICTURES])
            table.row("One picture, loaded classifier", *_beside(script, each), "")
            share = peak.SCRIPT_OPERATIONS / script / peak.measured_peak(int8=False)
            print(f"\nThe script reaches {share:.0%} of the fp32 peak of this processor.")
            _short_commands(flowers, work)


def _warm_up(work: Path) -> None:
    """Converts and compiles the models, which a machine does once."""
    for name in ("rainforest", "aquarium"):
        photos = sorted((DATA / name / "photos").iterdir(), key=lambda path: path.stat().st_size)
        some = _copies(photos[:16], work / f"some-{name}")
        with commands.empty_cache() as scratch:
            for way in ("auto", "find"):
                commands.finename("discover", some, "--subjects", way, "--out", scratch / way)


def _compare(title: str, photos: Path, run: Path, job: str = "embed") -> float:
    """Gives the script's seconds for a photo."""
    paths, count = sorted(photos.iterdir()), _FOR_A_SCRIPT[job]
    before = _script(job, paths[:count])
    with commands.empty_cache():
        spent = commands.finename("discover", photos, "--out", run)
    script = mean([before, _script(job, paths[-count:])])
    table.row(title, *_beside(script, spent.seconds / len(paths)), spent.gigabytes)
    return script


def _beside(script: float, own: float) -> list[str]:
    return [f"{1000 * script:.0f}", f"{1000 * own:.0f}", f"{script / own:.1f}"]


def _script(job: str, paths: list[Path]) -> float:
    command = [sys.executable, "-m", "benchmarks.obvious", job, engine(False).device]
    printed = subprocess.run([*command, *paths], check=True, capture_output=True).stdout
    return float(printed.split()[-1]) / len(paths)


def _one_picture(run: Path, photos: list[Path]) -> float:
    seconds = []
    with finename.load(run / "classifier.safetensors") as classifier:
        for path in photos:
            started = time.perf_counter()
            classifier.predict([Image.open(path)])
            seconds.append(time.perf_counter() - started)
    return median(seconds)


def _short_commands(photos: list[Path], work: Path) -> None:
    table.header("Whole command", "Seconds")
    one = _copies(photos[-1:], work / "one")
    spent = commands.finename("predict", work / "run", one, "--output", work / "one.csv")
    table.row("`predict` on one new photo", spent.seconds)

    kinds = [each.scientific_name for each in read_entries() if each.scientific_name]
    names = work / "names.txt"
    names.write_text("\n".join(sorted(set(kinds[::2]))[:_NAMES]), encoding="utf-8")
    some = _copies(photos[:20], work / "twenty")
    spent = commands.finename("discover", some, "--names", names, "--out", work / "listed")
    table.row(f"`discover` on 20 photos, with {_NAMES:,} known names", spent.seconds)

    # Copies stand in for distinct photos here, since only the second run is timed.
    for copy in range(_UNCHANGED_FILES // 100):
        _copies(photos[:100], work / "many" / str(copy))
    for _ in range(2):
        spent = commands.finename("discover", work / "many", "--out", work / "many-run")
    table.row(f"`discover` again on {_UNCHANGED_FILES:,} unchanged files", spent.seconds)


def _copies(photos: list[Path], folder: Path, *, is_enlarged: bool = False) -> Path:
    folder.mkdir(parents=True)
    # A camera's noise, without which an enlargement would be unfairly small and quick to decode.
    noise = Image.effect_noise((4000, 3000), 40).convert("RGB") if is_enlarged else None

    def copy(path: Path) -> None:
        if noise:
            enlarged = Image.open(path).convert("RGB").resize(noise.size, Image.Resampling.BILINEAR)
            Image.blend(enlarged, noise, 0.08).save(folder / path.name, quality=90)
        else:
            shutil.copyfile(path, folder / path.name)

    list(in_threads(copy, photos, ahead=8))
    return folder
