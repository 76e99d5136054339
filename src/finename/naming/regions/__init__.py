"""Where photos were taken, and which species live there."""

from finename.naming.regions.borders import regions_at
from finename.naming.regions.places import find_region, region_in
from finename.naming.regions.ranges import FAR, LOCAL, NEARBY, UNKNOWN, infer_region, presence
from finename.naming.regions.region import Region

__all__ = [
    "FAR",
    "LOCAL",
    "NEARBY",
    "UNKNOWN",
    "Region",
    "find_region",
    "infer_region",
    "presence",
    "region_in",
    "regions_at",
]
