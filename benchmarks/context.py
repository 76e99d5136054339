"""A simulation: real photos and real verdicts, with places, dates and columns that are made up."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from benchmarks import photo_sets, table
from benchmarks.fitting import fit
from finename.arrays import Floats, Ints
from finename.methods.context.facts import Facts
from finename.methods.context.prior import Prior
from finename.methods.context.ranges import Area, Range, Ranges
from finename.methods.verdicts import Verdicts
from finename.metrics.matching import matched

DRAWS = 10
# The share of photos that are taken out of their class's range and season, anywhere at any time.
VAGRANTS = 0.05
SOUTH_WEST, SPAN, RANGE = np.array([35.0, -10.0]), np.array([30.0, 40.0]), np.array([15.0, 20.0])
SEASON, HABITATS = 6, 4


class World:
    """Each true class lives in a quarter of the map, for half of the year, in one habitat."""

    def __init__(self, truth: Ints, random: np.random.Generator) -> None:
        kinds, photos = truth.max() + 1, len(truth)
        self.corners = SOUTH_WEST + random.random((kinds, 2)) * (SPAN - RANGE)
        self.seasons = (random.integers(12, size=(kinds, 1)) + np.arange(SEASON)) % 12 + 1
        strays = random.random(photos) < VAGRANTS
        places = self.corners[truth] + random.random((photos, 2)) * RANGE
        places[strays] = SOUTH_WEST + random.random((strays.sum(), 2)) * SPAN
        months = self.seasons[truth, random.integers(SEASON, size=photos)]
        months[strays] = random.integers(1, 13, strays.sum())
        habitats = random.integers(HABITATS, size=kinds)[truth]
        habitats[strays] = random.integers(HABITATS, size=strays.sum())
        self.facts = Facts(places[:, 0], places[:, 1], months)
        self.with_column = replace(self.facts, words={"habitat": habitats.astype(str)})

    def ranges(self, kind_of: dict[int, int]) -> Ranges:
        """`kind_of` has the true class whose range each found class is listed with."""

        def box(kind: int) -> tuple[float, ...]:
            (south, west), (north, east) = self.corners[kind], self.corners[kind] + RANGE
            return south, north, west, east

        return Ranges(
            [
                Range(found, Area(box=box(kind)), tuple(self.seasons[kind]))
                for found, kind in kind_of.items()
            ]
        )


def gains(verdicts: Verdicts, truth: Ints, seed: int) -> Iterator[tuple[str, float]]:
    """Points of cACC over the verdicts as they are, in one made-up world."""
    random, found = np.random.default_rng(seed), verdicts.classes[:, 0]
    world, mixed = World(truth, random), random.permutation(len(truth))
    # A class's name stands in for the kind that most of its photos are of.
    kind_of = {c: int(np.bincount(truth[found == c]).argmax()) for c in np.unique(found).tolist()}
    wrong = dict(zip(kind_of, random.permutation(list(kind_of.values())).tolist(), strict=True))

    def gain(prior: Prior, facts: Facts) -> float:
        weighed = prior.weigh(verdicts, facts, fitted=True).verdicts.classes[:, 0]
        return float(100 * (matched(weighed, truth).mean() - matched(found, truth).mean()))

    for title, facts in (("place and month", world.facts), ("with a column", world.with_column)):
        yield f"Learned: {title}", gain(Prior.fit(verdicts, facts), facts)
        yield f"Learned: {title}, shuffled", gain(Prior.fit(verdicts, facts[mixed]), facts[mixed])
    for title, listed in (("Checklist", kind_of), ("Checklist, shuffled", wrong)):
        ranges = world.ranges(listed)
        yield title, gain(Prior((), ranges.tried_on(verdicts, world.facts)), world.facts)
    yield "Checklist, shuffled and trusted blindly", gain(Prior((), ranges), world.facts)
    both = Prior.fit(verdicts, world.facts, world.ranges(kind_of))
    yield "Checklist and learned together", gain(both, world.facts)


def main() -> None:
    columns = []
    for name in photo_sets.NAMES:
        photos = photo_sets.load(name)
        fitted = fit(photos)
        verdicts = fitted.fit.verdicts[np.array([fitted.rows[r.digest] for r in photos.records])]
        truth = np.unique(photos.truth, return_inverse=True)[1]
        draws = [dict(gains(verdicts, truth, seed)) for seed in range(DRAWS)]
        cells = {title: _spread(np.array([draw[title] for draw in draws])) for title in draws[0]}
        alone = 100 * matched(verdicts.classes[:, 0], truth).mean()
        columns.append({"Pixels alone (cACC)": f"{alone:.1f}", **cells})
    table.header("Mean gain (worst to best draw)", *photo_sets.NAMES)
    for title in columns[0]:
        table.row(title, *(column[title] for column in columns))


def _spread(values: Floats) -> str:
    return f"{values.mean():+.1f} ({values.min():+.1f} to {values.max():+.1f})"
