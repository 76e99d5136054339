"""The run at one moment, arranged for the page."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from finename.arrays import Ints
from finename.errors import FinenameError
from finename.labelling.context.grounds import Grounds
from finename.labelling.opened import OpenRun
from finename.labelling.run_photos import RunPhotos
from finename.labelling.standing import Standing
from finename.run.classes import PhotoClass


@dataclass(frozen=True)
class Snapshot:
    """It touches no database, so any number of requests may read it at once."""

    _opened: OpenRun
    standing: Standing
    last_action: int

    @property
    def photos(self) -> RunPhotos:
        return self._opened.photos

    @cached_property
    def grounds(self) -> dict[str, Grounds]:
        return self.standing.grounds

    def known_class(self, class_id: int) -> PhotoClass:
        """Or the class that it has been merged into."""
        return self.standing.classes.known(class_id)

    def members(self, class_id: int) -> Ints:
        """The rows of a class's photos, the surest first."""
        return self._members.get(class_id, np.empty(0, dtype=int))

    def exemplars(self, class_id: int, count: int, but: Collection[int] = ()) -> list[str]:
        """The digests of its surest photos, without the rows `but`."""
        rows = self.members(class_id)[: count + len(but)].tolist()
        return self.digests([row for row in rows if row not in but][:count])

    def digests(self, rows: list[int]) -> list[str]:
        return [self.photos.digests[row] for row in rows]

    @cached_property
    def _members(self) -> dict[int, Ints]:
        verdicts, ids = self.standing.verdicts, self.standing.class_ids
        order = np.lexsort((-verdicts.confidence[:, 0], verdicts.unknown, ids))
        distinct, starts = np.unique(ids[order], return_index=True)
        return dict(zip(distinct.tolist(), np.split(order, starts[1:]), strict=True))


def row_of(photos: RunPhotos, digest: str) -> int:
    if digest not in photos.row_of:
        raise FinenameError("That photo is not in the run.")
    return photos.row_of[digest]
