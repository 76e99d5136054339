"""The run's other photos, which an explanation measures its own by and shows beside it."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

import numpy as np
from PIL import Image

from finename.arrays import Floats, Ints, Mask, blocks
from finename.explain.case import Case
from finename.explain.explanation import Neighbour, RunPhoto
from finename.labelling.labels.current import CurrentLabels
from finename.labelling.labels.judging import LEAST_CONFIDENCE
from finename.labelling.opened import OpenRun
from finename.methods.learning.likeness import Likeness
from finename.photos.errors import PhotoError

_LEAST_SIDE = 256


class Examples:
    """Never the photo itself or a photo of its burst. A truncated one is not shown."""

    def __init__(self, opened: OpenRun, current: CurrentLabels, case: Case) -> None:
        self._opened, self._current, self._case = opened, current, case

    @cached_property
    def is_akin(self) -> Mask:
        """The subjects of the photo itself, and of its burst."""
        burst, own = self._case.context_notes.burst, self._case.subject.photo.digest
        influences = self._opened.weighing.influences
        in_burst = {key for key, each in influences.items() if burst and each.burst == burst}
        subjects = self._opened.photos.subjects
        return np.array([each.photo.digest == own or each.digest in in_burst for each in subjects])

    def standing_for(self, class_id: int) -> Ints:
        """Rows. In a class that people added, a model's labels may only echo this photo's."""
        current, fitted = self._current, self._opened.first_classifier.classes
        stands = (current.class_ids == class_id) & ~current.verdicts.unknown & ~self.is_akin
        if all(current.classes.resolve(each.id) != class_id for each in fitted):
            stands &= current.is_reviewed
        return np.flatnonzero(stands)

    def described(self, row: int) -> RunPhoto:
        photos, current = self._opened.photos, self._current
        own = current.classes[int(current.class_ids[row])]
        file = photos.records[row].path
        return RunPhoto(file, photos.digests[row], own.id, own.name, row in current.reviewed)

    def nearest(self, count: int) -> list[Neighbour]:
        rows = self._by_likeness[:count].tolist()
        return [Neighbour(self.described(row), float(self._likeness[row])) for row in rows]

    def classes_by_likeness(self) -> list[int]:
        """By the nearest photo of each."""
        return list(dict.fromkeys(self._current.class_ids[np.argsort(-self._likeness)].tolist()))

    def exemplars(self, class_id: int) -> Iterator[tuple[int, Image.Image]]:
        """The sure photos of a class that are most like this one, and then its other photos."""
        verdicts = self._current.verdicts
        rows = self._by_likeness[np.isin(self._by_likeness, self.standing_for(class_id))]
        is_doubted = verdicts.confidence[rows, 0] < LEAST_CONFIDENCE
        for row in rows[np.argsort(is_doubted, kind="stable")].tolist():
            with suppress(PhotoError):
                yield row, self._opened.photos.pixels(row, _LEAST_SIDE)

    @cached_property
    def _likeness(self) -> Floats:
        vectors = self._opened.photos.vectors
        likeness = Likeness.of(vectors, len(self._current.counts))
        own = likeness.looks(self._case.vector)
        return np.concatenate([likeness.looks(vectors[b]) @ own for b in blocks(*vectors.shape)])

    @cached_property
    def _by_likeness(self) -> Ints:
        is_whole = [not each.photo.truncated for each in self._opened.photos.subjects]
        may_show = ~self.is_akin & is_whole
        order = np.argsort(-self._likeness, kind="stable")
        rows: Ints = order[may_show[order]]
        return rows
