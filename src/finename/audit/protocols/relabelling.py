"""Asks a run's own classifier about pictures that are not in the run."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from PIL import Image, ImageOps

from finename.arrays import Floats, Ints
from finename.audit.audited import Audited
from finename.audit.findings import Shown
from finename.errors import FinenameError
from finename.labelling.opened import OpenRun
from finename.pages.thumbnails import data_url

_LEAST_SIDE = 256


class Relabeller:
    """Classes go by id, since a classifier has some that no photo has, and merged ones twice."""

    def __init__(self, audited: Audited, opened: OpenRun) -> None:
        self.audited, self.opened = audited, opened
        classifier = opened.classifier()
        self.model = classifier.model
        self.columns = np.array([each.id for each in classifier.classes])
        """The class of each of the model's scores."""
        self.names = {c.id: c.name for c in (*classifier.classes, *audited.predictions.classes)}
        self.ids = np.array([each.id for each in audited.predictions.classes])
        """The class at each place of the audited predictions."""

    @cached_property
    def side(self) -> int:
        """The short side at which photos are altered: about what the encoders take."""
        return max(_LEAST_SIDE, *(e.min_side or 0 for e in self.opened.photos.embedder.encoders))

    def pictures(self, rows: Ints) -> Iterator[tuple[int, Image.Image]]:
        """Those that can be read, at `side`."""
        any_read = False
        for row in rows.tolist():
            if pixels := self.audited.pixels(row, self.side):
                any_read = True
                yield row, ImageOps.cover(pixels, (self.side, self.side))
        if len(rows) and not any_read:
            raise FinenameError(
                f"{self.audited.files[rows[0]]} and the other sampled photos can no longer be "
                "read: run discover again to bring the run up to date."
            )

    def label(self, vectors: Floats) -> Ints:
        return self.columns[self.model.label(vectors).classes[:, 0]]

    def relabel(self, pictures: Sequence[Image.Image]) -> Ints:
        return self.label(self.opened.photos.embed(pictures))

    @cached_property
    def scored_rows(self) -> Ints:
        truth = self.audited.truth
        return truth.rows[truth.is_scored] if truth else np.arange(len(self.audited.files))

    @cached_property
    def partner_ids(self) -> Ints:
        """(true classes,): the class that each is matched with, or -1."""
        truth = self.audited.truth
        partner_ids = np.full(len(truth.names) if truth else 0, -1)
        if truth:
            partner_ids[truth.partners[truth.partners >= 0]] = self.ids[truth.partners >= 0]
        return partner_ids

    @cached_property
    def wanted(self) -> Ints:
        """(photos,): the class that counts as right. With no truth, it is the photo's own label."""
        wanted: Ints = self.ids[self.audited.predictions.labels]
        if truth := self.audited.truth:
            wanted[truth.rows] = self.partner_ids[truth.labels]
        return wanted

    @property
    def measure(self) -> str:
        """What it means that a picture gets its `wanted` class."""
        return "accuracy" if self.audited.truth else "labels kept"

    def shown(self, row: int, picture: Image.Image, title: str, label: int) -> Shown:
        """Marked unless `label` is the wanted one."""
        is_wrong = bool(label != self.wanted[row])
        return Shown(row, f"{title}: {self.names[label]}", is_wrong, data_url(picture))
