"""Checks each setting on a set that did not choose it.

Every setting is tried at half and at one and a half times its value. For each set, the best of the
three values on the other sets is then scored on that set.
"""

from dataclasses import replace

import numpy as np

from benchmarks import scores, table
from benchmarks.fitting import fit
from benchmarks.photo_sets import NAMES, PhotoSet, load
from finename.methods.discovery.tuning import Tuning

_SCALED = (
    "looks_weight",
    "neutral",
    "crowding",
    "empty_count",
    "shrinkage",
    "broad_penalty",
)


def main() -> None:
    sets, usual = list(map(load, NAMES)), Tuning()
    others = {name: [getattr(usual, name) * by for by in (0.5, 1.5)] for name in _SCALED}
    others |= {"merge_bias": [-1.0, 1.0], "group_gap": [1.8, 2.4]}
    shipped = _scores(sets, usual)
    table.header("cACC, whole", *NAMES, "worst loss at any value")
    table.row("As shipped", *shipped, "")
    for name, values in others.items():
        tried = np.array([shipped, *(_scores(sets, replace(usual, **{name: v})) for v in values)])
        chosen = (tried.sum(axis=1, keepdims=True) - tried).argmax(axis=0)
        held_out = tried[chosen, np.arange(len(sets))].tolist()
        table.row(f"`{name}`", *held_out, float((tried[0] - tried).max()))


def _scores(sets: list[PhotoSet], tuning: Tuning) -> list[float]:
    return [scores.cacc(fit(each, tuning).labels(each.test), each.test) for each in sets]
