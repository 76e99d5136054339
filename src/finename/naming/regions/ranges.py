"""How near to a region each species lives, and the region that species point to."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from finename.naming.regions.region import Region, all_regions, read_table, smallest_around

LOCAL, NEARBY, FAR, UNKNOWN = range(4)

_DOMESTIC = frozenset({"domestica", "domesticus", "familiaris", "catus", "furo", "caballus"})
_FEWEST_SPECIES = 4
_LEAST_WITH_RANGES = 1 / 3
_LEAST_AGREEMENT = 0.75
# A realm is ruled out when it trails the best by this share of the species, and this many.
_CLEAR_SHARE, _CLEAR_SPECIES = 0.2, 2


class _Range(NamedTuple):
    countries: str
    """Codes between spaces. Empty when only the realms are known."""
    realms: str
    visited: str
    """The further realms where it winters, passes through, or is introduced or kept."""


def presence(scientific_names: Iterable[str | None], region: Region | None) -> NDArray[np.int8]:
    """For each name, one of LOCAL, NEARBY, FAR and UNKNOWN."""
    if region is None:
        return np.array([UNKNOWN for _ in scientific_names], dtype=np.int8)
    next_realms = {realm for code in region.neighbours for realm in all_regions()[code].realms}

    @cache
    def level(found: _Range | None) -> int:
        if found is None:
            return UNKNOWN
        countries = found.countries.split()
        if region.is_country and countries:
            is_local = region.code in countries or region.part_of in countries
        else:
            is_local = not region.realms.isdisjoint(found.realms)
        if is_local:
            return LOCAL
        if countries:
            is_next_door = not region.neighbours.isdisjoint(countries)
        else:
            is_next_door = not next_realms.isdisjoint(found.realms)
        in_realm = not region.realms.isdisjoint(found.realms + found.visited)
        return NEARBY if is_next_door or in_realm else FAR

    return np.array([level(_range_of(name)) for name in scientific_names], dtype=np.int8)


def infer_region(scientific_names: Iterable[str | None], weights: Iterable[float]) -> Region | None:
    """The smallest region above a country that the species clearly point to, if there is one.

    Most species must live in one realm, by count and by weight, and every realm outside the
    answer must suit them clearly less.
    """
    weight_of: dict[str | None, float] = {}
    for name, weight in zip(scientific_names, weights, strict=True):
        if weight > 0:
            weight_of[name] = weight_of.get(name, 0.0) + weight
    known = [(found, weight) for name, weight in weight_of.items() if (found := _range_of(name))]
    if len(known) < max(_FEWEST_SPECIES, _LEAST_WITH_RANGES * len(weight_of)):
        return None
    realms = {
        min(region.realms): region
        for region in all_regions().values()
        if not region.is_country and len(region.realms) == 1
    }
    suits = np.array(
        [[(r in found.realms) + 0.5 * (r in found.visited) for r in realms] for found, _ in known]
    )
    by_count = suits.mean(axis=0)
    by_weight = np.average(suits, axis=0, weights=[weight for _, weight in known])
    best = (by_count + by_weight).argmax()
    if min(by_count[best], by_weight[best]) < _LEAST_AGREEMENT:
        return None
    lead = np.minimum(by_count[best] - by_count, by_weight[best] - by_weight)
    is_possible = lead.round(9) < max(_CLEAR_SHARE, _CLEAR_SPECIES / len(known))
    return smallest_around(r for r, kept in zip(realms.values(), is_possible, strict=True) if kept)


def _range_of(name: str | None) -> _Range | None:
    """A subspecies, or a name with its author, has the range of its species."""
    words = (name or "").lower().replace("_", " ").split()
    if _DOMESTIC.intersection(words[2:]):
        return None
    return _ranges().get(" ".join(words[:2]))


@cache
def _ranges() -> dict[str, _Range]:
    return {
        name: _Range(countries, realms, visited)
        for names, countries, realms, visited, _ in read_table("ranges.tsv")
        for name in names.lower().split("|")
    }
