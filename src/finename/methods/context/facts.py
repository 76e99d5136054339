"""What is known of photos besides their pixels, and the cells into which it sorts them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product

import numpy as np

from finename.arrays import Floats, Ints, Mask

PLACE, MONTH, REGION = "place", "month", "region"
# No place is ever told more finely than this, so a classifier gives away no nest or rare plant.
FINEST_DEGREES = 0.25
_STEPS_ROUND_THE_WORLD = round(360 / FINEST_DEGREES)
_PLACE_WIDTHS, _MONTH_WIDTHS, _NUMBER_WIDTHS = (2, 8, 32, 120), (1, 2, 4), (2, 4, 8)
_NUMBER_STEPS = 16


@dataclass(frozen=True)
class Facts:
    """Each array has an entry for each photo: NaN, 0 or "" where that is not known."""

    latitude: Floats
    longitude: Floats
    # From 1.
    month: Ints
    # The columns of a table, by heading: all as text, and those of numbers as numbers too.
    words: Mapping[str, np.ndarray] = field(default_factory=dict)
    numbers: Mapping[str, Floats] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.month)

    def __getitem__(self, rows: Ints | Mask | slice) -> "Facts":
        return Facts(
            *(self.latitude[rows], self.longitude[rows], self.month[rows]),
            {name: column[rows] for name, column in self.words.items()},
            {name: column[rows] for name, column in self.numbers.items()},
        )

    def column(self, name: str) -> np.ndarray:
        return self.words.get(name, np.full(len(self), "", dtype=object))


@dataclass(frozen=True)
class Grid:
    """Sorts photos by one fact into cells that are `width` steps wide.

    Wide cells overlap by half, so that neighbours on two sides of a border still share some.
    """

    fact: str
    width: int = 1
    # The steps of a column: either its words, or the borders between its numbers.
    words: Sequence[str] = ()
    borders: Sequence[float] = ()

    def cells(self, facts: Facts) -> Ints:
        """(photos, overlaps): the cells of each photo, or -1 where it lacks the fact."""
        axes = self._steps(facts)
        shifts = list(product(sorted({0, self.width // 2}), repeat=len(axes)))
        cells = np.tile(np.arange(len(shifts), dtype=float), (len(facts), 1))
        for (steps, count), shift in zip(axes, np.transpose(shifts), strict=True):
            cells = cells * count + (steps[:, np.newaxis] + shift) % count // self.width
        return np.nan_to_num(cells, nan=-1).astype(np.int64)

    def _steps(self, facts: Facts) -> list[tuple[Floats, int]]:
        """For each axis the step of each photo, and the number after which they wrap round."""
        if self.words:
            step_of = {word: step for step, word in enumerate(self.words)}
            steps = [step_of.get(word, np.nan) for word in facts.column(self.fact)]
            return [(np.array(steps, dtype=float), len(self.words))]
        if self.borders:
            numbers = facts.numbers.get(self.fact, np.full(len(facts), np.nan))
            ranks = np.where(np.isnan(numbers), np.nan, np.searchsorted(self.borders, numbers))
            return [(ranks, len(self.borders) + self.width)]
        if self.fact == MONTH:
            return [(np.where(facts.month > 0, facts.month, np.nan), 12)]
        degrees = (facts.latitude, facts.longitude)
        return [(np.floor(each / FINEST_DEGREES), _STEPS_ROUND_THE_WORLD) for each in degrees]


def grids_of(facts: Facts) -> Iterator[list[Grid]]:
    """For each fact that differs between photos, the grids to choose from."""
    if len(np.unique(facts.latitude[~np.isnan(facts.latitude)])) > 1:
        yield [Grid(PLACE, width) for width in _PLACE_WIDTHS]
    if len(np.unique(facts.month[facts.month > 0])) > 1:
        yield [Grid(MONTH, width) for width in _MONTH_WIDTHS]
    for name, column in facts.words.items():
        words, counts = np.unique(column[column != ""], return_counts=True)
        # A word that one photo alone has, such as an id or a remark, tells nothing of another.
        shared = words[counts > 1].tolist()
        grids = [Grid(name, words=shared)] if len(shared) > 1 else []
        if name in facts.numbers and len(words) > 2:
            levels = np.arange(1, _NUMBER_STEPS) / _NUMBER_STEPS
            borders = np.unique(np.nanquantile(facts.numbers[name], levels)).tolist()
            grids += [Grid(name, width, borders=borders) for width in _NUMBER_WIDTHS]
        if grids:
            yield grids
