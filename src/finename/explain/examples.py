"""The run's photos that an explanation shows beside its own."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

import numpy as np
from PIL import Image

from finename.arrays import Floats, Ints, blocks
from finename.explain.case import Case
from finename.explain.explanation import Neighbour, RunPhoto
from finename.labelling.labels.current import CurrentLabels
from finename.labelling.labels.judging import LEAST_CONFIDENCE
from finename.labelling.opened import OpenRun
from finename.methods.learning.likeness import Likeness
from finename.photos.errors import PhotoError

_LEAST_SIDE = 256


class Examples:
    """Never the photo itself, a photo of its burst, or one that is truncated."""

    def __init__(self, opened: OpenRun, current: CurrentLabels, case: Case) -> None:
        self._opened, self._current, self._case = opened, current, case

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
        rows = self._by_likeness[verdicts.classes[self._by_likeness, 0] == class_id]
        is_doubted = verdicts.unknown[rows] | (verdicts.confidence[rows, 0] < LEAST_CONFIDENCE)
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
        photos, burst = self._opened.photos, self._case.context_notes.burst
        influences, own = self._opened.weighing.influences, self._case.subject.photo.digest
        barred = {key for key, each in influences.items() if burst and each.burst == burst}
        may_show = np.array(
            [
                not (each.photo.truncated or each.photo.digest == own or each.digest in barred)
                for each in photos.subjects
            ]
        )
        order = np.argsort(-self._likeness, kind="stable")
        rows: Ints = order[may_show[order]]
        return rows
