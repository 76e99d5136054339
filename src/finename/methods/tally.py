"""How much more often than by chance each class turns up in each cell of a grid."""

from dataclasses import dataclass
from functools import cached_property, reduce
from operator import add
from typing import Self

import numpy as np
from scipy.sparse import coo_array, csr_array

from finename.arrays import Floats, Ints
from finename.methods.facts import Facts, Grid
from finename.methods.verdicts import Verdicts

# No fact makes a class more than this many times as likely, or as unlikely.
_MOST_RATIO = 30


@dataclass(frozen=True)
class Tally:
    grid: Grid
    # The photos that a class is taken to have in a cell before any is seen. Many make it weak.
    caution: float
    # Three of one length: the soft count of each class in each cell.
    cells: Ints
    classes: Ints
    counts: Floats

    @classmethod
    def of(cls, grid: Grid, verdicts: Verdicts, facts: Facts, caution: float = 1.0) -> Self:
        cells, classes, weights = np.broadcast_arrays(
            grid.cells(facts)[:, :, np.newaxis],
            verdicts.classes[:, np.newaxis],
            votes(verdicts)[:, np.newaxis],
        )
        counted = (cells >= 0) & (weights > 0)
        shape = (cells.max(initial=0) + 1, classes.max(initial=0) + 1)
        summed = coo_array((weights[counted], (cells[counted], classes[counted])), shape=shape)
        summed.sum_duplicates()
        return cls(grid, caution, summed.row, summed.col, summed.data.astype(np.float32))

    def ratios(self, facts: Facts, classes: Ints, own: Verdicts | None = None) -> Floats:
        """For each photo and each of its `classes`. All are 1 where the photo lacks the fact."""
        return self.ratio(*self.seen_and_expected(facts, classes, own))

    def ratio(self, seen: Floats, expected: Floats) -> Floats:
        ratios = (seen + self.caution) / (expected + self.caution)
        return np.clip(ratios, 1 / _MOST_RATIO, _MOST_RATIO)

    def seen_and_expected(
        self, facts: Facts, classes: Ints, own: Verdicts | None
    ) -> tuple[Floats, Floats]:
        """Counts in each photo's cells. Where they hold its `own` verdict, that is left out."""
        known_cells, known_classes, table = self._table
        cells = self.grid.cells(facts)
        overlaps, has_fact = cells.shape[1], cells[:, :1] >= 0
        rows, columns = _places(known_cells, cells), _places(known_classes, classes)
        near = reduce(add, (table[each] for each in rows.T)).toarray() / overlaps
        seen, near_total = np.take_along_axis(near, columns, 1), near.sum(axis=1, keepdims=True)
        sizes = table.sum(axis=0) / overlaps
        anywhere, total = sizes[columns], sizes.sum()
        if own is not None:
            weights = votes(own) * has_fact
            places = zip(own.classes.T, weights.T, strict=True)
            its = sum((classes == c[:, np.newaxis]) * w[:, np.newaxis] for c, w in places)
            whole = weights.sum(axis=1, keepdims=True)
            seen, anywhere = seen - its, anywhere - its
            near_total, total = near_total - whole, total - whole
        expected = anywhere * near_total / np.maximum(total, 1)
        # Rounding may leave a trace of what was taken away.
        return seen * (seen > 1e-4), expected * (expected > 1e-6)

    @cached_property
    def _table(self) -> tuple[Ints, Ints, csr_array]:
        """The last row and column are empty, for a cell or a class that was never seen."""
        cells, rows = np.unique(self.cells, return_inverse=True)
        classes, columns = np.unique(self.classes, return_inverse=True)
        shape = (len(cells) + 1, len(classes) + 1)
        return cells, classes, csr_array((self.counts.astype(float), (rows, columns)), shape=shape)


def votes(verdicts: Verdicts) -> Floats:
    """What each photo adds to the count of each of its classes."""
    counts = (verdicts.classes >= 0) & ~verdicts.unknown[:, np.newaxis]
    return np.where(counts, verdicts.confidence.astype(float), 0)


def _places(known: Ints, values: Ints) -> Ints:
    places = np.searchsorted(known, values)
    return np.where(np.append(known, -2)[places] == values, places, len(known))
