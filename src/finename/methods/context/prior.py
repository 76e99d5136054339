"""Weighs verdicts by where and when their photos were taken, and by a table's other columns."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property, reduce
from operator import add
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.sparse import coo_array, csr_array

from finename.arrays import Floats, Ints, blocks
from finename.methods.context.facts import Facts, Grid, grids_of
from finename.methods.context.ranges import Area, Range, Ranges
from finename.methods.verdicts import Verdicts

RANGES = "the ranges"
_CAUTIONS = (0.1, 0.3, 1.0, 3.0, 10.0, 30.0)
# In nats, over all the photos tried. Facts that tell nothing of the classes stay far below this.
_LEAST_GAIN = 10
_MOST_TRIED = 3000
_COUNTS = ("cells", "classes", "counts")
# No fact makes a class more than this many times as likely, or as unlikely.
_MOST_RATIO = 30


class Weighed(NamedTuple):
    verdicts: Verdicts
    # For each row whose class has changed, the facts that did it, the weightiest first.
    changed_by: dict[int, list[str]]


@dataclass(frozen=True)
class Tally:
    """How often each class is seen in each cell of one fact, such as each month."""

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
            _votes(verdicts)[:, np.newaxis],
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
            weights = _votes(own) * has_fact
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


@dataclass(frozen=True)
class Prior:
    """The facts that count, and the ranges. Classes go by id."""

    tallies: Sequence[Tally] = ()
    ranges: Ranges | None = None

    @classmethod
    def fit(cls, verdicts: Verdicts, facts: Facts, ranges: Ranges | None = None) -> Self:
        """Keeps the facts by which the other photos foretell each photo's class. No label is used.

        They are added one by one, so that a fact which repeats another is not counted twice.
        """
        ranges = ranges and ranges.tried_on(verdicts, facts)
        offers = [[Tally.of(grid, verdicts, facts) for grid in grids] for grids in grids_of(facts)]
        if not offers:
            return cls((), ranges)
        trial, kept = _Trial(verdicts, facts, ranges), []
        alone = [trial.best(tallies) for tallies in offers]
        for gain, tally, _ in sorted(alone, key=lambda outcome: -outcome[0]):
            if gain >= _LEAST_GAIN:
                gain, tally, ratios = trial.best([tally])
                if gain >= _LEAST_GAIN:
                    kept.append(tally)
                    trial.ratios *= ratios
        return cls(kept, ranges)

    @property
    def facts(self) -> list[str]:
        """The names of those that count."""
        has_ranges = self.ranges is not None and self.ranges.leak < 1
        return [*(tally.grid.fact for tally in self.tallies), *([RANGES] if has_ranges else [])]

    def weigh(self, verdicts: Verdicts, facts: Facts, *, fitted: bool = False) -> Weighed:
        """`fitted` if these are the verdicts that it was fitted on, which must not count twice.

        A photo of which no fact is known keeps its verdict to the last bit.
        """
        weighed, changed_by, names = verdicts[np.arange(len(facts))], {}, self.facts
        width = len(np.unique(verdicts.classes))
        for block in blocks(len(facts), width) if names else ():
            own, known = verdicts[block], facts[block]
            each = [t.ratios(known, own.classes, own if fitted else None) for t in self.tallies]
            if self.ranges and RANGES in names:
                each.append(self.ranges.ratios(known, own.classes))
            logs = np.log(each) * (_votes(own) > 0)
            rows = np.flatnonzero(logs.any(axis=(0, 2)))
            order, confidence = _posterior(own.confidence[rows], np.exp(logs.sum(axis=0))[rows])
            weighed.classes[block.start + rows] = np.take_along_axis(own.classes[rows], order, 1)
            weighed.confidence[block.start + rows] = confidence
            for row, first in zip(rows[order[:, 0] > 0], order[order[:, 0] > 0, 0], strict=True):
                pulls = logs[:, row, first] - logs[:, row, 0]
                strong = [fact for fact in np.argsort(-pulls) if pulls[fact] >= pulls.max() / 4]
                changed_by[int(block.start + row)] = [names[fact] for fact in strong]
        return Weighed(weighed, changed_by)

    def stored(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """As a description that JSON can hold, and named arrays."""
        described = {
            "tallies": [{"grid": asdict(t.grid), "caution": t.caution} for t in self.tallies],
            "ranges": self.ranges and {"listed": self.ranges.listed, "leak": self.ranges.leak},
        }
        numbered = enumerate(self.tallies)
        return described, {f"prior.{n}.{key}": vars(t)[key] for n, t in numbered for key in _COUNTS}

    @classmethod
    def from_stored(cls, described: Mapping[str, Any], arrays: Mapping[str, Any]) -> Self:
        tallies = [
            Tally(Grid(**t["grid"]), t["caution"], *(arrays[f"prior.{n}.{key}"] for key in _COUNTS))
            for n, t in enumerate(described["tallies"])
        ]
        if not (ranges := described["ranges"]):
            return cls(tallies)
        listed = [
            Range(class_id, Area(region, tuple(box), tuple(circle)), tuple(months))
            for class_id, (region, box, circle), months in ranges["listed"]
        ]
        return cls(tallies, Ranges(listed, ranges["leak"]))


class _Trial:
    """The likelihood of some photos' verdicts, each under a prior that leaves it out."""

    def __init__(self, verdicts: Verdicts, facts: Facts, ranges: Ranges | None) -> None:
        weights = _votes(verdicts)
        ids, columns = np.unique(verdicts.classes, return_inverse=True)
        sizes = np.bincount(columns.ravel(), weights.ravel())
        rows = np.random.default_rng(0).permutation(np.flatnonzero(weights[:, 0]))[:_MOST_TRIED]
        self._own, self._facts, self._columns = verdicts[rows], facts[rows], columns[rows]
        self._weights = weights[rows] / weights[rows].sum(axis=1, keepdims=True)
        self._shares = sizes / max(sizes.sum(), 1e-9)
        self._classes = np.broadcast_to(ids, (len(rows), len(ids)))
        # (photos, classes): of the facts that are kept so far.
        self.ratios = np.ones(self._classes.shape)
        if ranges:
            self.ratios *= ranges.ratios(self._facts, self._classes)

    def best(self, tallies: Sequence[Tally]) -> tuple[float, Tally, Floats]:
        """The gain of the best of `tallies` at its best caution, and its ratios."""
        before = self._likelihood(self.ratios)
        best: tuple[float, Tally, Floats] = (0.0, tallies[0], np.ones(1))
        for tally in tallies:
            counts = tally.seen_and_expected(self._facts, self._classes, self._own)
            for cautious in (replace(tally, caution=caution) for caution in _CAUTIONS):
                ratios = cautious.ratio(*counts)
                if (gain := self._likelihood(self.ratios * ratios) - before) > best[0]:
                    best = (gain, cautious, ratios)
        return best

    def _likelihood(self, ratios: Floats) -> float:
        own = (np.take_along_axis(ratios, self._columns, axis=1) * self._weights).sum(axis=1)
        return float(np.log(own / (ratios @ self._shares)).sum())


def _posterior(confidence: Floats, ratios: Floats) -> tuple[Ints, Floats]:
    """The new order of each photo's classes, and their confidences in that order."""
    weighed, named = confidence * ratios, confidence.sum(axis=1, keepdims=True)
    total = weighed.sum(axis=1, keepdims=True)
    # The doubt that it is none of these comes from the pixels, and no fact can lessen that.
    neither = np.maximum(1 - named, 0) * np.maximum(total / named, 1)
    order = np.argsort(-weighed, axis=1, kind="stable")
    return order, np.take_along_axis(weighed / (total + neither), order, axis=1)


def _votes(verdicts: Verdicts) -> Floats:
    """What each photo adds to the count of each of its classes."""
    counts = (verdicts.classes >= 0) & ~verdicts.unknown[:, np.newaxis]
    return np.where(counts, verdicts.confidence.astype(float), 0)


def _places(known: Ints, values: Ints) -> Ints:
    places = np.searchsorted(known, values)
    return np.where(np.append(known, -2)[places] == values, places, len(known))
