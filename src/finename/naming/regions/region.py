"""A region is a country, or one or more of the ten realms that the world is cut into."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class Region:
    code: str
    """A country's ISO alpha-2 code, or a word such as `europe`. `find_region` reads it back."""
    name: str = field(compare=False)
    realms: frozenset[str] = field(compare=False, repr=False)
    """One letter each, as in the tables."""
    neighbours: frozenset[str] = field(default=frozenset(), compare=False, repr=False)
    """The countries next to it in other realms."""
    part_of: str = field(default="", compare=False, repr=False)
    """The country that a territory in the same realm belongs to, as Finland for Åland."""

    @property
    def is_country(self) -> bool:
        return self.code.isupper()

    def contains(self, other: "Region") -> bool:
        """Whether `other` lies in this region. Russia lies in Europe, and also in Asia."""
        if self.is_country:
            return self.code in (other.code, other.part_of)
        if other.is_country:
            return bool(other.realms & self.realms)
        return other.realms <= self.realms


@cache
def all_regions() -> dict[str, Region]:
    return {
        code: Region(code, name, frozenset(realms), frozenset(neighbours.split()), part_of)
        for code, name, realms, neighbours, part_of in read_table("regions.tsv")
    }


def smallest_around(regions: Iterable[Region]) -> Region | None:
    """The smallest region that contains all of `regions`, or None if they lie too far apart."""
    inner = set(regions)
    around = [outer for outer in all_regions().values() if all(map(outer.contains, inner))]
    if not inner or not around:
        return None
    return min(around, key=lambda r: (not r.is_country, r not in inner, len(r.realms)))


def read_table(name: str) -> list[list[str]]:
    _, *lines = (FOLDER / name).read_text(encoding="utf-8").splitlines()
    return [line.split("\t") for line in lines]
