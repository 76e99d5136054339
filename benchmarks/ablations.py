"""What each part of the default method buys, on every set."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from benchmarks import table
from benchmarks.fitting import lexicon
from benchmarks.sightings import EVERY_SET, Sightings, sightings, uneven_draw
from finename.methods.discovery.tuning import Tuning

_DRAWS = 3
_TUNINGS = {
    "looks in the competition": Tuning(looks_weight=0),
    "sorting diffuse names by looks": Tuning(least_sharpness=1e-9),
    "joining groups by silhouette": Tuning(fineness=20),
    "whitening": Tuning(shrinkage=1e6),
    "adapting to the folder": Tuning(adaptive=False),
    "merging": Tuning(merge_bias=-np.inf),
    "the penalty on broad names": Tuning(broad_penalty=0),
    "marking down shared names": Tuning(hub_weight=0, contrast=0),
    "an expert for each domain": Tuning(least_domain=np.inf),
}


def main() -> None:
    table.header("Without", *EVERY_SET, "mean", "mean true name", "draws", "rarities")
    _row("nothing", Tuning())
    _row("DINOv2", Tuning(), _first_encoder_twice)
    for title, tuning in _TUNINGS.items():
        _row(title, tuning)


def _row(
    title: str, tuning: Tuning, changed: Callable[[Sightings], Sightings] = lambda same: same
) -> None:
    def scores(photos: Sightings) -> tuple[float, float]:
        labels = photos.labels(photos.fit(tuning))
        right, named = photos.in_right_class(labels), photos.have_true_name(labels)
        return float(100 * right.mean()), float(100 * named.mean())

    sets = [changed(sightings(name)) for name in EVERY_SET]
    whole = np.array(list(map(scores, sets)))
    draws = [
        float(np.mean([scores(draw(each, seed))[0] for each in sets for seed in range(_DRAWS)]))
        for draw in (uneven_draw, _with_rarities)
    ]
    table.row(title, *whole[:, 0].tolist(), *whole.mean(axis=0).tolist(), *draws)


def _with_rarities(photos: Sightings, seed: int) -> Sightings:
    """One whole class, and one photo each of two others."""
    names = np.random.default_rng(seed).choice(np.unique(photos.truth), 3, replace=False)
    common, *rare = (np.flatnonzero(photos.truth == name) for name in names)
    return photos.of_photos(np.array([*common, *(rows[0] for rows in rare)]))


def _first_encoder_twice(photos: Sightings) -> Sightings:
    width = lexicon().plain.vectors.shape[1]
    return replace(photos, looks=np.tile(photos.looks[:, :width], 2))
