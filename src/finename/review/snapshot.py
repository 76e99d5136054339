"""The run at one moment, arranged for the page."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from finename.arrays import Ints, Mask
from finename.curation.queue import track_of
from finename.labelling.context.grounds import Grounds
from finename.labelling.opened import OpenRun
from finename.labelling.run_photos import RunPhotos
from finename.labelling.standing import Standing
from finename.review.frames import Frames
from finename.run.classes import PhotoClass

# A class's exemplars are sought among this many of its surest subjects.
_SUREST = 200


@dataclass(frozen=True)
class Snapshot:
    """It touches no database, so any number of requests may read it at once."""

    _opened: OpenRun
    standing: Standing
    last_action: int
    frames: Frames

    @property
    def photos(self) -> RunPhotos:
        return self._opened.photos

    @cached_property
    def grounds(self) -> dict[str, Grounds]:
        return self.standing.grounds

    def track_of(self, row: int) -> int | None:
        return track_of(self.standing, row)

    def known_class(self, class_id: int) -> PhotoClass:
        """Or the class that it has been merged into."""
        return self.standing.classes.known(class_id)

    def members(self, class_id: int) -> Ints:
        """The rows of a class, the surest first, and last those that show nothing."""
        return self._members.get(class_id, np.empty(0, dtype=int))

    def exemplars(self, class_id: int, count: int, but: Collection[int] = ()) -> list[str]:
        """The digests of its surest, without the rows `but`. A track gives only one."""
        chosen: dict[int, int] = {}
        for row in self.members(class_id)[: _SUREST + len(but)].tolist():
            is_blank = self.shows_nothing[row] and not self.standing.is_nothing[row]
            if len(chosen) == count or (is_blank and chosen):
                break
            if row not in but:
                chosen.setdefault(self.track_of(row) or -1 - row, row)
        return self.digests(list(chosen.values()))

    def digests(self, rows: list[int]) -> list[str]:
        return [self.photos.digests[row] for row in rows]

    @cached_property
    def shows_nothing(self) -> Mask:
        return self.standing.is_vacant | self.standing.is_deleted

    @cached_property
    def _members(self) -> dict[int, Ints]:
        verdicts, ids = self.standing.verdicts, self.standing.class_ids
        keys = [-verdicts.confidence[:, 0], verdicts.unknown, self.shows_nothing, ids]
        # The boxes of a track are all equally sure.
        order = np.lexsort([-self.frames.clarity, *keys])
        distinct, starts = np.unique(ids[order], return_index=True)
        return dict(zip(distinct.tolist(), np.split(order, starts[1:]), strict=True))
