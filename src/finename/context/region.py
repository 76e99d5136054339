"""Where a folder's photos were taken, and what that says for and against each name."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from finename.arrays import Floats, Ints, Mask
from finename.naming.candidate import CHECKLIST, Candidate
from finename.naming.regions import (
    FAR,
    LOCAL,
    NEARBY,
    UNKNOWN,
    Region,
    find_region,
    presence,
    region_in,
    regions_at,
)
from finename.progress import Progress
from finename.run.files import FileRecord

# Most plants and insects have no known range, and are as likely local as not. Nearby takes in what
# is introduced or winters here.
_LOG_ODDS = {LOCAL: 0.5, NEARBY: -1.5, FAR: -3.5, UNKNOWN: 0.0}
# The share of the photos that must have a position, for it to speak for the folder.
_LEAST_PLACED = 0.5
# A country with a smaller share of them is a stopover, or a stray position.
_LEAST_SHARE = 0.02
_MOST_LOOKED_UP = 2000
_MOST_NAMED = 5


@dataclass(frozen=True)
class Locality:
    """No region where the place is not known, and several for a traveller's photos."""

    regions: tuple[Region, ...] = ()

    def log_odds(self, candidates: Sequence[Candidate]) -> Floats:
        by_level = np.array([_LOG_ODDS[level] for level in range(len(_LOG_ODDS))])
        return by_level[self._levels(candidates)]

    def are_far(self, candidates: Sequence[Candidate]) -> Mask:
        are_far: Mask = self._levels(candidates) == FAR
        return are_far

    def _levels(self, candidates: Sequence[Candidate]) -> Ints:
        """The user's own list outranks any range."""
        names = [None if c.source == CHECKLIST else c.scientific_name for c in candidates]
        levels: Ints = np.min([presence(names, each) for each in self.regions or [None]], axis=0)
        return levels


def locality_of(
    region: str | None, about: str | None, photos: Sequence[FileRecord], progress: Progress
) -> Locality:
    """From `--region`, a place in `--about`, or else the photos' GPS."""
    given = find_region(region) if region else region_in(about) if about else None
    countries = _countries_of(photos)
    if given:
        progress.note(f"The species of {given.name} are favoured.")
        outside = Counter({each: n for each, n in countries.items() if not given.contains(each)})
        if outside.total() > _LEAST_SHARE * countries.total():
            progress.note(
                f"But the GPS of {outside.total() / countries.total():.0%} of the photos that have "
                f"one is outside it, in {_listed([each for each, _ in outside.most_common()])}."
            )
        return Locality((given,))
    if countries.total() < _LEAST_PLACED * min(len(photos), _MOST_LOOKED_UP) or not countries:
        return Locality()
    least = _LEAST_SHARE * countries.total()
    visited = [each for each, count in countries.most_common() if count >= least]
    progress.note(f"By the photos' GPS, the species of {_listed(visited)} are favoured.")
    return Locality(tuple(visited))


def _countries_of(photos: Sequence[FileRecord]) -> Counter[Region]:
    """Photos are in order of content, so the first are a fair sample."""
    placed = (each for each in photos[:_MOST_LOOKED_UP] if each.latitude is not None)
    points = [(each.latitude, each.longitude) for each in placed]
    return Counter(filter(None, regions_at(points))) if points else Counter()


def _listed(regions: Sequence[Region]) -> str:
    names = ", ".join(each.name for each in regions[:_MOST_NAMED])
    return f"{names} and others" if len(regions) > _MOST_NAMED else names
