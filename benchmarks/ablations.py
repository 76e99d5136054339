"""What each part of the default method buys."""

from contextlib import AbstractContextManager, nullcontext
from unittest.mock import patch

import numpy as np

from benchmarks import draws, scores, table
from benchmarks.fitting import fit, lexicon
from benchmarks.photo_sets import NAMES, PhotoSet, embedder, joined, load
from finename.arrays import Floats
from finename.methods.tuning import Tuning

_TUNINGS = {
    "looks (names and counts alone)": Tuning(looks_weight=0),
    "whitening": Tuning(shrinkage=1e6),
    "adapting to the folder": Tuning(adaptive=False),
    "merging": Tuning(merge_bias=-np.inf),
    "grouping by looks": Tuning(group_gap=np.inf),
    "branch priors": Tuning(branch_weight=0),
    "the penalty on broad names": Tuning(broad_penalty=0),
    "freeing strays": Tuning(stray_gap=np.inf),
    "marking down hub names": Tuning(hub_weight=0),
    "an expert for each domain": Tuning(least_domain=np.inf),
}


def main() -> None:
    sets = list(map(load, NAMES))
    shapes = ("split", "1 class", "3 classes", "rarities", "one folder")
    table.header("Without", *NAMES, "mean sACC", *shapes)
    _row("nothing", sets, Tuning(), nullcontext())
    _row("DINOv2", sets, Tuning(), _second_encoder_blind())
    _row("the popularity prior", sets, Tuning(), _flat_priors())
    for title, tuning in _TUNINGS.items():
        _row(title, sets, tuning, nullcontext())


def _row(
    title: str, sets: list[PhotoSet], tuning: Tuning, change: AbstractContextManager[object]
) -> None:
    with change:
        whole = [(fit(each, tuning).labels(each.test), each.test) for each in sets]
        split = [(fit(each.discovery, tuning).predict(each.test), each.test) for each in sets]
        parts = [draws.few_classes(each, 1, seed) for each in sets for seed in range(10)]
        one = [(fit(part, tuning).labels(part), part) for part in parts]
        parts = [draws.few_classes(each, 3, seed) for each in sets for seed in range(5)]
        few = [(fit(part, tuning).labels(part), part) for part in parts]
        parts = [draws.with_rarities(each, seed) for each in sets for seed in range(5)]
        rare = [(fit(part, tuning).labels(part), part) for part in parts]
        mixed = fit(joined(sets), tuning)
    together = [(mixed.labels(each.test), each.test) for each in sets]
    table.row(
        title,
        *(scores.cacc(*pair) for pair in whole),
        float(np.mean([100 * scores.name_cosines(*pair).mean() for pair in whole])),
        *(
            float(np.mean([scores.cacc(*pair) for pair in each]))
            for each in (split, one, few, rare, together)
        ),
    )


def _second_encoder_blind() -> AbstractContextManager[object]:
    source = embedder("default", False)
    both, width = source.vectors, lexicon().plain.vectors.shape[1]

    def first_twice(contents: list[str]) -> Floats:
        return np.tile(both(contents)[:, :width], 2)

    return patch.object(source, "vectors", first_twice)


def _flat_priors() -> AbstractContextManager[object]:
    """Rare names stay rare, and the rest are equal."""
    kinds = lexicon().kinds_at_hand
    flat = kinds.with_priors(np.minimum(kinds.names.priors, 0))
    return patch.object(lexicon(False), "for_photos", lambda photos: flat)
