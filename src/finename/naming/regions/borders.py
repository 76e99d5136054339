"""The country at a latitude and longitude, offline."""

import gzip
import json
from collections.abc import Iterable
from functools import cache

import numpy as np
from numpy.typing import NDArray

from finename.naming.regions.region import FOLDER, Region, all_regions

FILE = FOLDER / "borders.json.gz"


def regions_at(points: Iterable[tuple[float | None, float | None]]) -> list[Region | None]:
    """The country at each (latitude, longitude), with its coastal waters.

    None stands for the high seas, for a missing or impossible point, and for (0, 0), which a
    camera writes when it has no fix.
    """
    from matplotlib.path import Path  # Slow to import, and most folders have no GPS.

    given = np.array(list(points), dtype=float).reshape(-1, 2)
    is_real = (np.abs(given) <= (90, 180)).all(axis=1) & given.any(axis=1)
    # The outlines are cut at the date line and the poles, and a point on a cut is in none.
    xy = np.clip(given[:, ::-1], (-179.9999, -89.9999), (179.9999, 89.9999))
    found: list[Region | None] = [None] * len(given)
    for code, (outline, *holes) in _polygons():
        in_box = ((xy >= outline.min(axis=0)) & (xy <= outline.max(axis=0))).all(axis=1)
        rows = np.flatnonzero(is_real & in_box)
        rows = rows[Path(outline).contains_points(xy[rows])]
        for hole in holes:
            rows = rows[~Path(hole).contains_points(xy[rows])]
        for row in rows:
            found[row] = all_regions()[code]
    return found


@cache
def _polygons() -> list[tuple[str, list[NDArray[np.float64]]]]:
    polygons = json.loads(gzip.decompress(FILE.read_bytes()))
    return [(code, [np.array(ring, dtype=float) for ring in rings]) for code, rings in polygons]
