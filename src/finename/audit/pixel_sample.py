"""Reads the pixels of as many photos as an audit has time for."""

from collections.abc import Callable
from typing import TypeVar

from PIL import Image

from finename.arrays import Ints
from finename.audit.audited import Audited
from finename.threads import in_threads

_Measure = TypeVar("_Measure")
_MOST_PHOTOS = 5000
# Decoding takes time by the pixel, so fewer large photos are read.
_MOST_PIXELS = 6_000_000_000
_LEAST_PHOTOS = 200


def affordable(audited: Audited) -> int:
    """The number of photos whose pixels one check may read."""
    records = audited.photos.records if audited.photos else []
    pixels = sum(record.width * record.height for record in records)
    return min(max(_MOST_PIXELS * len(records) // max(pixels, 1), _LEAST_PHOTOS), _MOST_PHOTOS)


def measured(
    audited: Audited, rows: Ints, measure: Callable[[Image.Image], _Measure], side: int, title: str
) -> dict[int, _Measure]:
    """By row, for the photos that can be read. They come with a short side of `side` or more."""

    def read(row: int) -> tuple[int, _Measure | None]:
        pixels = audited.pixels(row, side)
        return row, None if pixels is None else measure(pixels)

    found: dict[int, _Measure] = {}
    if not len(rows):
        return found
    with audited.progress.task(title, len(rows)) as advance:
        for row, value in in_threads(read, rows.tolist(), ahead=16):
            if value is not None:
                found[row] = value
            advance(1)
    return found
