"""Which rows of a run share a frame, and which frames a burst or a video."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property

import numpy as np

from finename.arrays import Floats
from finename.context.bursts import bursts_of
from finename.curation.queue import clarity_of
from finename.errors import FinenameError
from finename.labelling.run_photos import RunPhotos


class Frames:
    """No answer changes it, so it lasts as long as its subjects do."""

    def __init__(
        self, photos: RunPhotos, photo_of_gone: Mapping[str, str], *, joins_bursts: bool
    ) -> None:
        self._subjects, self._row_of = photos.subjects, photos.row_of
        self._photo_of_gone, self._joins_bursts = photo_of_gone, joins_bursts
        self.has_boxes = any(each.outcome != "whole" for each in photos.subjects)

    def row_for(self, digest: str) -> int:
        """A photo's largest subject stands in for its frame, and for any that it has lost."""
        if digest in self._row_of:
            return self._row_of[digest]
        if frames := self._by_photo.get(self._photo_of_gone.get(digest, digest)):
            return next(iter(frames.values()))[0]
        raise FinenameError("That photo is not in the run.")

    def burst_of(self, row: int) -> list[list[int]]:
        """The rows in each frame of its burst or video, in order of time. A lone frame is one."""
        if not self.has_boxes:
            return [[row]]
        own = self._subjects[row].photo.digest or ""
        photos = (self._by_photo[photo] for photo in self._bursts.get(own, [own]))
        return [frames[time] for frames in photos for time in sorted(frames)]

    def rows_in_burst_of(self, row: int) -> list[int]:
        return [each for frame in self.burst_of(row) for each in frame]

    @cached_property
    def clarity(self) -> Floats:
        return np.array(list(map(clarity_of, self._subjects)))

    @cached_property
    def _by_photo(self) -> dict[str, dict[int, list[int]]]:
        by_photo = defaultdict[str, dict[int, list[int]]](dict)
        for row, each in enumerate(self._subjects):
            by_photo[each.photo.digest or ""].setdefault(each.photo.frame or 0, []).append(row)
        return dict(by_photo)

    @cached_property
    def _bursts(self) -> dict[str, list[str]]:
        """Not those of the weighing, which knows no burst in which nothing was found."""
        if not self._joins_bursts:
            return {}
        photos = list({each.photo.digest: each.photo for each in self._subjects}.values())
        bursts = ([photos[place].digest or "" for place in own] for own in bursts_of(photos))
        return {photo: burst for burst in bursts for photo in burst}
