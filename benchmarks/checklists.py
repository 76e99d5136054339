"""The default method with the true names as its checklist, and with only half of them."""

import numpy as np

from benchmarks import table
from benchmarks.sightings import EVERY_SET, Sightings, sightings

_LEAST_OK = 20


def main() -> None:
    table.header(
        *("", "cACC", "True name", "`ok` photos", "True name if `ok`"),
        *("Rightly named that are `ok`", "Half: listed are `ok`", "Half: unlisted are `ok`"),
    )
    for name in EVERY_SET:
        table.row(name, *_with_whole_list(sightings(name)), *_with_half_the_list(sightings(name)))


def _with_whole_list(photos: Sightings) -> list[object]:
    labels = photos.labels(photos.fit(listed=np.unique(photos.truth).tolist()))
    is_named, is_ok = (
        np.array([c.name for c in labels.classes]) == photos.truth,
        labels.status == "ok",
    )
    return [
        _percent(photos.in_right_class(labels)),
        _percent(is_named),
        int(is_ok.sum()),
        _percent(is_named[is_ok]) if is_ok.sum() >= _LEAST_OK else "",
        _percent(is_ok[is_named]),
    ]


def _with_half_the_list(photos: Sightings) -> list[object]:
    names = np.random.default_rng(0).permutation(np.unique(photos.truth))
    listed = sorted(names[: len(names) // 2].tolist())
    is_ok = photos.labels(photos.fit(listed=listed)).status == "ok"
    is_listed = np.isin(photos.truth, listed)
    return [_percent(is_ok[is_listed]), _percent(is_ok[~is_listed])]


def _percent(holds: np.ndarray) -> float | str:
    return float(100 * holds.mean()) if len(holds) else ""
