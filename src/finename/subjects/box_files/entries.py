"""What a box file says of one photo, whatever its format."""

import unicodedata
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from finename.photos.boxes import Box
from finename.subjects.search import Category, Found

USUAL_THRESHOLD = 0.2
# Detectors and people both draw a little past the edge. Wrong units go much further.
MOST_OVERSHOOT = 0.02

_CATEGORIES: dict[str, Category] = {
    **dict.fromkeys(("animal", "animals"), "animal"),
    **dict.fromkeys(("person", "people", "human", "humans", "homo sapiens"), "person"),
    **dict.fromkeys(("vehicle", "vehicles"), "vehicle"),
}
_EMPTY = ("empty", "empty frame", "blank")

Numbers = tuple[float, float, float, float]


class BoxError(ValueError):
    """Its text is the cause. Whoever reads the file adds the place."""


@dataclass(slots=True)
class Entry:
    path: str
    # By milliseconds, each frame that was looked at. A photo is at 0.
    frames: defaultdict[int, list[Found]] = field(default_factory=lambda: defaultdict(list))
    # Why having no box would not make it empty.
    doubt: str | None = None
    # Of the picture that the boxes were drawn on, where the file says.
    size: tuple[float, float] | None = None

    def add(self, box: Box, score: float, name: str, time: int = 0) -> None:
        if not 0 <= score <= 1:
            raise BoxError(f"the confidence {score:g} is not from 0 to 1")
        if not means_empty(name):
            self.frames[time].append(Found(box, score, _CATEGORIES.get(_key(name))))


class Listing(NamedTuple):
    entries: list[Entry]
    # The one that suits the file. None where its boxes have no confidence to hold to one.
    threshold: float | None
    notes: tuple[str, ...] = ()


def means_empty(name: str) -> bool:
    return _key(name) in _EMPTY


def box_in_shares(numbers: Numbers) -> Box:
    if max(numbers) > 2:
        raise _bad(numbers, "is in pixels or percent, and must be in shares of the frame, 0 to 1")
    return _clipped(numbers, 1, 1)


def box_in_pixels(numbers: Numbers, width: float, height: float) -> Box:
    if 0 < max(numbers) <= 1 < min(width, height):
        raise _bad(numbers, "is in shares of the frame, and COCO's must be in pixels")
    return _clipped(numbers, width, height)


def _clipped(numbers: Numbers, across: float, down: float) -> Box:
    x, y, width, height = numbers
    left, top, right, bottom = x / across, y / down, (x + width) / across, (y + height) / down
    if min(width, height) < 0:
        raise _bad(numbers, "has a negative width or height")
    if min(left, top) < -MOST_OVERSHOOT:
        raise _bad(numbers, "starts outside the frame, at a negative x or y")
    if max(right, bottom) > 1 + MOST_OVERSHOOT:
        frame = "the frame" if across == down == 1 else f"the frame of {across:g} by {down:g}"
        due = "it must be left, top, width and height, and not two corners or a centre"
        raise _bad(numbers, f"runs out of {frame}; {due}")
    return Box.between(left, top, right, bottom)


def _bad(numbers: Numbers, cause: str) -> BoxError:
    return BoxError(f"the box [{', '.join(f'{number:g}' for number in numbers)}] {cause}")


def _key(name: str) -> str:
    return unicodedata.normalize("NFKC", name).replace("_", " ").strip(" .").casefold()
