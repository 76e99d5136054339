"""Where and when a checklist expects each class, and how far the photos bear it out."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from finename.arrays import Floats, Ints, Mask, blocks
from finename.methods.context.facts import REGION, Facts
from finename.methods.verdicts import Verdicts

_EARTH_RADIUS_KM = 6371
# Until the photos say otherwise, a class is this much less likely out of its range than in it.
_USUAL_LEAK, _USUAL_WEIGHT = 0.03, 2
# Ranges that leak more than this hardly tell one class from another, and are not used.
_MOST_LEAK = 0.5
_SURE = 0.9


class Area(NamedTuple):
    """With no field set, it is everywhere."""

    region: str = ""
    # South, north, west and east. A box whose west is the greater lies across the date line.
    box: tuple[float, ...] = ()
    # Latitude, longitude and a radius in kilometres.
    circle: tuple[float, ...] = ()

    def judge(self, facts: Facts) -> tuple[Mask, Mask]:
        """The photos that are surely inside, and those surely outside. Coordinates come first."""
        region = facts.column(REGION) if self.region else np.full(len(facts), "")
        is_known, is_inside = region != "", region == self.region
        if self.box or self.circle:
            has_place = ~np.isnan(facts.latitude)
            is_inside = np.where(has_place, self._holds(facts.latitude, facts.longitude), is_inside)
            is_known = is_known | has_place
        return is_known & is_inside, is_known & ~is_inside

    def _holds(self, latitude: Floats, longitude: Floats) -> Mask:
        if self.box:
            south, north, west, east = self.box
            span = east - west if west <= east else east - west + 360
            return (south <= latitude) & (latitude <= north) & ((longitude - west) % 360 <= span)
        here, there = np.radians(latitude), np.radians(self.circle[0])
        apart = np.radians(longitude - self.circle[1])
        cosine = np.sin(here) * np.sin(there) + np.cos(here) * np.cos(there) * np.cos(apart)
        is_near: Mask = _EARTH_RADIUS_KM * np.arccos(np.clip(cosine, -1, 1)) <= self.circle[2]
        return is_near


class Range(NamedTuple):
    class_id: int
    area: Area
    months: tuple[int, ...]


@dataclass(frozen=True)
class Ranges:
    listed: Sequence[Range]
    # How likely a class is out of its range, beside in it. At 1 the ranges count for nothing.
    leak: float = _USUAL_LEAK

    def tried_on(self, verdicts: Verdicts, facts: Facts) -> Self:
        """With the leak that the sure photos show, as a Mantel-Haenszel odds ratio."""
        ids, best = self._class_ids, verdicts.classes[:, 0]
        is_sure = (verdicts.confidence[:, 0] >= _SURE) & ~verdicts.unknown & np.isin(best, ids)
        sure, against, towards = np.flatnonzero(is_sure), _USUAL_LEAK * _USUAL_WEIGHT, _USUAL_WEIGHT
        for block in blocks(len(sure), len(ids)):
            expected = self._expected(facts[sure[block]])
            fits = expected[np.arange(len(expected)), np.searchsorted(ids, best[sure[block]])]
            by_chance = expected.mean(axis=1)
            against += by_chance[~fits].sum()
            towards += (1 - by_chance[fits]).sum()
        leak = float(against / towards)
        return replace(self, leak=1.0 if leak > _MOST_LEAK else max(leak, _USUAL_LEAK))

    def ratios(self, facts: Facts, classes: Ints) -> Floats:
        """For each photo and each of its `classes`. A class that is not listed has 1."""
        places = np.searchsorted(self._class_ids, classes).clip(max=len(self._class_ids) - 1)
        is_expected = np.take_along_axis(self._expected(facts), places, axis=1)
        return np.where(is_expected | (self._class_ids[places] != classes), 1.0, self.leak)

    def _expected(self, facts: Facts) -> Mask:
        """(photos, listed classes). What is not known of a photo rules nothing out."""
        expected = np.zeros((len(facts), len(self._class_ids)), dtype=bool)
        is_in_a_region, is_off_one = np.zeros((2, len(facts)), dtype=bool)
        of_regions = np.zeros(len(self._class_ids), dtype=bool)
        for area, (columns, seasons) in self._by_area.items():
            inside, outside = area.judge(facts)
            rows = np.flatnonzero(~outside)
            expected[np.ix_(rows, columns)] |= seasons[facts.month[rows]]
            if area.region:
                is_in_a_region, is_off_one = is_in_a_region | inside, is_off_one | outside
                of_regions[columns] = True
        # The checklists of some regions say nothing of what lives in another.
        expected[np.ix_(is_off_one & ~is_in_a_region, of_regions)] = True
        return expected

    @cached_property
    def _class_ids(self) -> Ints:
        return np.unique([each.class_id for each in self.listed])

    @cached_property
    def _by_area(self) -> dict[Area, tuple[Ints, Mask]]:
        """The area's classes, and (13, those) whether each is there in each month, or in any."""
        months: dict[Area, dict[int, Mask]] = defaultdict(dict)
        for class_id, area, season in self.listed:
            months[area].setdefault(class_id, np.zeros(13, dtype=bool))[[0, *season]] = True
        return {
            area: (np.searchsorted(self._class_ids, list(own)), np.column_stack([*own.values()]))
            for area, own in months.items()
        }
