"""The default method on long tails, few classes, mixed folders and folders that grow."""

from collections.abc import Callable

import numpy as np

from benchmarks import draws, scores, table
from benchmarks.fitting import fit
from benchmarks.photo_sets import NAMES, PhotoSet, joined, load


def main() -> None:
    sets = list(map(load, NAMES))
    table.header("", *NAMES)
    shapes: dict[str, Callable[[PhotoSet, int], PhotoSet]] = {
        "Long tail": draws.long_tail,
        "3 classes": lambda photos, seed: draws.few_classes(photos, 3, seed),
    }
    for title, shape in shapes.items():
        for with_replies in (False, True):
            cells = (_against_findr(each, shape, with_replies) for each in sets)
            table.row(f"{title}, {'replies' if with_replies else 'no key'}: cACC (FiNDR's)", *cells)
    table.row("One class: draws that give one class", *map(_single_class, sets))
    mixed = fit(joined(sets))
    table.row("Alone: cACC", *(scores.cacc(fit(s).labels(s.test), s.test) for s in sets))
    table.row("All four in one folder", *(scores.cacc(mixed.labels(s.test), s.test) for s in sets))
    grown = list(map(_growth, sets))
    table.row("After growth: old `ok` photos that keep their id, %", *(kept for kept, _ in grown))
    table.row("After growth: new kinds that get a new class", *(found for _, found in grown))


def _against_findr(
    photos: PhotoSet, shape: Callable[[PhotoSet, int], PhotoSet], with_replies: bool
) -> str:
    if with_replies and not photos.replies:
        return ""
    replies, figures = photos.replies if with_replies else None, []
    for seed in range(draws.DRAWS):
        part = shape(photos, seed)
        # Ten views of every photo in every draw would take hours.
        fits = fit(part, replies=replies), fit(part, replies=replies, method="findr", views=0)
        figures.append([scores.cacc(each.labels(part), part) for each in fits])
    return "{:.1f} ({:.1f})".format(*np.mean(figures, axis=0))


def _single_class(photos: PhotoSet) -> str:
    parts = (draws.few_classes(photos, 1, seed) for seed in range(draws.DRAWS))
    return f"{sum(len(set(fit(part).labels(part).ids)) == 1 for part in parts)} of {draws.DRAWS}"


def _growth(photos: PhotoSet) -> tuple[float, str]:
    """Five new kinds, and a tenth more photos of the old ones."""
    of_new_kind = draws.in_some_classes(photos, 5, seed=0)
    old = photos[~of_new_kind & (np.random.default_rng(0).random(len(of_new_kind)) > 1 / 11)]
    first = fit(old)
    second = fit(photos, after=first)
    before, after = first.labels(old), second.labels(old)
    kept = (before.ids == after.ids)[before.status == "ok"].mean()
    new = photos[of_new_kind]
    is_new = ~np.isin(second.labels(new).ids, before.ids)
    return float(100 * kept), f"{sum(is_new[rows].mean() > 0.5 for rows in new.classes)} of 5"
