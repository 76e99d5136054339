"""Finding subjects, through the whole `discover` command with no options.

Every threshold was chosen on the odd sequences of `rainforest` and the even rows of `aquarium`.
"""

import shutil
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image
from scipy.optimize import linear_sum_assignment

import finename
from benchmarks import table
from benchmarks.photo_sets import DATA
from finename.cli.terminal import TerminalProgress
from finename.metrics.matching import matched
from finename.photos.boxes import Box
from finename.run.classes import EMPTY
from finename.tables.reader import read_table

_FOUND_AT = 0.5

Truth = Mapping[str, Mapping[str, str]]


def main() -> None:
    with TemporaryDirectory() as scratch:
        _rainforest(Path(scratch))
        _aquarium(Path(scratch))


def _rainforest(work: Path) -> None:
    truth, photos = _truth("rainforest", "sequence"), DATA / "rainforest" / "photos"
    parts: dict[str, Callable[[int], bool]] = {
        "all": lambda sequence: True,
        "odd (chosen on)": lambda sequence: sequence % 2 == 1,
        "even (held out)": lambda sequence: sequence % 2 == 0,
    }
    table.header(
        *("`rainforest`", "Sequences", 'Animals called "empty frame"', "and `ok`"),
        *("Animals with a subject", "Empties with none", "Empties called so", "cACC", "Classes"),
    )
    for title, folder in (
        ("as it is", photos),
        ("bursts of 3", _first_frames(photos, truth, work / "threes")),
        ("no times", _without_times(photos, work / "timeless")),
    ):
        result = finename.discover(folder, work / title, progress=TerminalProgress())
        for part, is_in in parts.items():
            own = [each for each in result.labels if is_in(int(truth[each.file]["sequence"]))]
            table.row(title, part, *_survey_figures(own, truth))


def _survey_figures(labels: Sequence[finename.Label], truth: Truth) -> list[float | int]:
    true = np.array([truth[each.file]["label"] for each in labels])
    ids, animal = np.array([each.class_id for each in labels]), true != "empty"
    is_empty = np.array([each.label == EMPTY for each in labels])
    is_ok = np.array([each.status == "ok" for each in labels])
    has_subject = np.array([bool(each.subjects) for each in labels])
    shares = (
        *(is_empty[animal], (is_empty & is_ok)[animal], has_subject[animal]),
        *(~has_subject[~animal], is_empty[~animal], matched(ids[animal], true[animal])),
    )
    return [*(float(100 * each.mean()) for each in shares), len(set(ids[animal].tolist()))]


def _first_frames(photos: Path, truth: Truth, target: Path) -> Path:
    """Most cameras are set to take three frames a trigger."""
    target.mkdir()
    by_sequence = defaultdict(list)
    for file in sorted(truth):
        by_sequence[truth[file]["sequence"]].append(file)
    for files in by_sequence.values():
        for file in files[:3]:
            shutil.copyfile(photos / file, target / file)
    return target


def _without_times(photos: Path, target: Path) -> Path:
    """The pixels stay as they are, so that their vectors are shared."""
    target.mkdir()
    for path in photos.iterdir():
        with Image.open(path) as image:
            exif = image.info["exif"]
        (target / path.name).write_bytes(path.read_bytes().replace(exif, bytes(len(exif)), 1))
    return target


def _aquarium(work: Path) -> None:
    finename.discover(DATA / "aquarium" / "photos", work / "aquarium", progress=TerminalProgress())
    true = _boxes(DATA / "aquarium" / "boxes.csv")
    found, files = _boxes(work / "aquarium" / "subjects.csv"), list(_truth("aquarium"))
    table.header("`aquarium`", f"Recall at an overlap of {_FOUND_AT}", "Precision")
    for title, own in (
        ("all", files),
        ("even rows (chosen on)", files[::2]),
        ("odd rows (held out)", files[1::2]),
    ):
        hits = sum(_hits(true[file], found[file]) for file in own)
        table.row(title, *(100 * hits / sum(len(b[file]) for file in own) for b in (true, found)))


def _hits(true: Sequence[Box], found: Sequence[Box]) -> int:
    is_hit = np.array([[a.overlap(b) >= _FOUND_AT for b in found] for a in true], dtype=int)
    return int(is_hit[linear_sum_assignment(is_hit, maximize=True)].sum()) if is_hit.size else 0


def _boxes(path: Path) -> defaultdict[str, list[Box]]:
    """By the file's name. A whole frame that stands for a missed subject counts as a box."""
    boxes = defaultdict(list)
    for row in read_table(path, ["file", *Box._fields]):
        boxes[Path(row.cells["file"]).name].append(Box(*(float(row.cells[s]) for s in Box._fields)))
    return boxes


def _truth(name: str, *columns: str) -> Truth:
    rows = read_table(DATA / name / "labels.csv", ["file", "label", *columns])
    return {Path(row.cells["file"]).name: row.cells for row in rows}
