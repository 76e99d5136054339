"""Weighs verdicts by where and when their photos were taken, and by a table's other columns."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from finename.arrays import Floats, Ints
from finename.methods.evidence import blocks
from finename.methods.facts import Facts, Grid, grids_of
from finename.methods.ranges import Area, Range, Ranges
from finename.methods.tally import Tally, votes
from finename.methods.verdicts import Verdicts

RANGES = "the ranges"
_CAUTIONS = (0.1, 0.3, 1.0, 3.0, 10.0, 30.0)
# In nats, over all the photos tried. Facts that tell nothing of the classes stay far below this.
_LEAST_GAIN = 10
_MOST_TRIED = 3000
_COUNTS = ("cells", "classes", "counts")


class Weighed(NamedTuple):
    verdicts: Verdicts
    # For each row whose class has changed, the facts that did it, the weightiest first.
    changed_by: dict[int, list[str]]


@dataclass(frozen=True)
class Prior:
    """Classes go by id."""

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
            logs = np.log(each) * (votes(own) > 0)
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
        weights = votes(verdicts)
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
