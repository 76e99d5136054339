"""The run at one moment, arranged for the page."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from finename.arrays import Floats, Ints, Mask
from finename.context.bursts import bursts_of
from finename.curation.queue import clarity_of, track_of
from finename.embedding.run_photos import RunPhotos
from finename.embedding.shots import measure_shots
from finename.errors import FinenameError
from finename.labelling.labels.current import ContextNotes, CurrentLabels
from finename.labelling.opened import OpenRun
from finename.progress import Progress
from finename.run.classes import PhotoClass

# A class's exemplars are sought among this many of its surest subjects.
_SUREST = 200


class Frames:
    """Which subjects share a frame or a burst. No answer changes that, so it is kept."""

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


@dataclass(frozen=True)
class Snapshot:
    """It touches no database, so any number of requests may read it at once."""

    # Its connection to the run is closed.
    opened: OpenRun
    current: CurrentLabels
    last_action: int
    frames: Frames

    @property
    def photos(self) -> RunPhotos:
        return self.opened.photos

    @cached_property
    def context_notes(self) -> dict[str, ContextNotes]:
        return self.current.context_notes

    def track_of(self, row: int) -> int | None:
        return track_of(self.current, row)

    def known_class(self, class_id: int) -> PhotoClass:
        """Or the class that it has been merged into."""
        return self.current.classes.known(class_id)

    def members(self, class_id: int) -> Ints:
        """The rows of a class, the surest first, and last those that show nothing."""
        return self._members.get(class_id, np.empty(0, dtype=int))

    def exemplars(self, class_id: int, count: int, but: Collection[int] = ()) -> list[str]:
        """The digests of its surest, without the rows `but`. A track gives only one."""
        chosen: dict[int, int] = {}
        for row in self.members(class_id)[: _SUREST + len(but)].tolist():
            is_blank = self.shows_nothing[row] and not self.current.is_nothing[row]
            if len(chosen) == count or (is_blank and chosen):
                break
            if row not in but:
                chosen.setdefault(self.track_of(row) or -1 - row, row)
        return self.digests(list(chosen.values()))

    def by_merit(self, rows: list[int]) -> list[int]:
        """The best shot first, and last those whose file cannot be read."""
        shots = measure_shots(self.photos, rows, Progress())
        return sorted(rows, key=lambda row: -shots[row].merit if row in shots else 1)

    def digests(self, rows: list[int]) -> list[str]:
        return [self.photos.digests[row] for row in rows]

    @cached_property
    def shows_nothing(self) -> Mask:
        return self.current.is_vacant | self.current.is_deleted

    @cached_property
    def _members(self) -> dict[int, Ints]:
        verdicts, ids = self.current.verdicts, self.current.class_ids
        keys = [-verdicts.confidence[:, 0], verdicts.unknown, self.shows_nothing, ids]
        # The boxes of a track are all equally sure.
        order = np.lexsort([-self.frames.clarity, *keys])
        distinct, starts = np.unique(ids[order], return_index=True)
        return dict(zip(distinct.tolist(), np.split(order, starts[1:]), strict=True))
