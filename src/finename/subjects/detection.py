"""Finds subjects with an object detector, which needs no other frame to compare with."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from finename.arrays import Floats
from finename.models.box_cache import BoxCache
from finename.models.detector import CATEGORIES, Detector
from finename.models.engine import Engine
from finename.photos.boxes import Box
from finename.photos.errors import PhotoError
from finename.photos.folder import Folder
from finename.run.files import FileRecord
from finename.subjects.finder import MOST_BOXES, Finding, Found
from finename.threads import in_threads

# Boxes that score less count for nothing, and are not cached.
_LEAST_CACHED_SCORE = 0.005
_READ_AT_ONCE = 1000


class Detection:
    """A `Finder`. Only `find` touches the model, and raises `FinenameError` if it is unusable."""

    def __init__(self, folder: Folder, engine: Engine, model: str) -> None:
        self.name = model
        self._folder = folder
        self._engine = engine

    def find(self, frames: Sequence[FileRecord]) -> Iterator[tuple[FileRecord, Finding]]:
        if not frames:
            return
        with closing(BoxCache(self._detector)) as cache:
            new: list[FileRecord] = []
            for start in range(0, len(frames), _READ_AT_ONCE):
                some = frames[start : start + _READ_AT_ONCE]
                cached = cache.read([frame.content for frame in some])
                new += [frame for frame in some if frame.content not in cached]
                for frame in some:
                    if frame.content in cached:
                        yield frame, self._judge(cached[frame.content])
            for frame, rows in self._detect(new, cache):
                yield frame, Finding() if rows is None else self._judge(rows)

    @cached_property
    def _detector(self) -> Detector:
        return self._engine.detector(self._engine.checkpoint(self.name))

    def _detect(
        self, frames: Sequence[FileRecord], cache: BoxCache
    ) -> Iterator[tuple[FileRecord, Floats | None]]:
        size = self._detector.batch_size
        prepared = zip(frames, in_threads(self._prepare, frames, ahead=size), strict=True)
        while batch := list(islice(prepared, size)):
            inputs = {frame.content: pixels for frame, pixels in batch if pixels is not None}
            proposed = self._detector.detect(list(inputs.values())) if inputs else []
            found = {
                content: rows[rows[:, 4:].max(axis=1) >= _LEAST_CACHED_SCORE]
                for content, rows in zip(inputs, proposed, strict=True)
            }
            cache.put(found)
            yield from ((frame, found.get(frame.content)) for frame, _ in batch)

    def _prepare(self, frame: FileRecord) -> Any:  # noqa: ANN401
        try:
            image = self._folder.open(frame.path).at(frame.frame).pixels(self._detector.min_side)
        except PhotoError:
            return None
        return self._detector.prepare(image)

    def _judge(self, rows: Floats) -> Finding:
        scores = rows[:, 4:].max(axis=1)
        scores = scores / (scores + 0.08)
        found: list[Found] = []
        for row in np.argsort(-scores):
            box = Box.between(*rows[row, :4])
            if scores[row] >= 0.5 and all(box.overlap(other.box) < 0.4 for other in found):
                found.append(Found(box, float(scores[row]), CATEGORIES[rows[row, 4:].argmax()]))
        return Finding(tuple(found[:MOST_BOXES]), bool(found), float(scores.max(initial=0)))


def are_small_or_many(findings: Sequence[Finding]) -> bool:
    """Whether a sample of frames shows animals that a label for the whole frame would miss."""
    animals = [[f.box for f in each.found if f.category == "animal"] for each in findings]
    hits = sum(len(boxes) > 1 and max(box.area for box in boxes) < 0.25 for boxes in animals)
    return hits >= max(2, len(findings) / 3)


def are_close_ups(findings: Sequence[Finding]) -> bool:
    """Whether most frames of a sample have one large subject."""
    hits = sum(any(f.box.area > 0.25 for f in each.found) for each in findings)
    return hits > len(findings) / 2
