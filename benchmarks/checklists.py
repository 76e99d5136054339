"""The default method with the true names as its checklist, and with only half of them."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks import draws, table
from benchmarks.fitting import Labels, fit
from benchmarks.photo_sets import NAMES, PhotoSet, load

_ROWS = (
    "Whole list: true name",
    "Whole list: `ok`",
    "Whole list: true name if `ok`",
    "Half the list: listed kinds that are `ok`",
    "Half the list: unlisted kinds that are `ok`",
)


def main() -> None:
    columns = [_figures(load(name)) for name in NAMES]
    table.header("% of photos", *NAMES)
    for title, figures in zip(_ROWS, zip(*columns, strict=True), strict=True):
        table.row(title, *figures)


def _figures(photos: PhotoSet) -> list[float]:
    whole = _with_checklist(photos, photos.truth)
    said = np.char.lower([each.name for each in whole.classes])
    right, is_ok = said == np.char.lower(photos.truth), whole.status == "ok"
    is_listed = draws.in_some_classes(photos, len(photos.classes) // 2, seed=0)
    half = _with_checklist(photos, photos.truth[is_listed]).status == "ok"
    parts = (right, is_ok, right[is_ok], half[is_listed], half[~is_listed])
    return [float(100 * part.mean()) for part in parts]


def _with_checklist(photos: PhotoSet, names: np.ndarray) -> Labels:
    with TemporaryDirectory() as scratch:
        checklist = Path(scratch, "names.txt")
        checklist.write_text("\n".join(np.unique(names)), encoding="utf-8")
        return fit(photos, names=checklist).labels(photos)
