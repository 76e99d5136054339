"""What every check is given. Arrays have a row for each photo, unless they say otherwise."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PIL import Image

from finename.arrays import Floats, Ints, Mask
from finename.datasets.labelled import LabelledPhoto, LabelledSet
from finename.labelling.opened import OpenRun
from finename.photos.errors import PhotoError
from finename.photos.folder import Folder
from finename.progress import Progress
from finename.run.classes import PhotoClass


@dataclass(frozen=True)
class Predictions:
    """What the machine says. A class goes by its place in `classes`."""

    classes: Sequence[PhotoClass]
    # (photos, depth): the label, then the next best. Unused places hold -1.
    ranked: Ints
    # The same shape, or None where the model gives no confidence. A row may sum to less than 1.
    probabilities: Floats | None

    @property
    def labels(self) -> Ints:
        return self.ranked[:, 0]

    def name_of(self, row: int) -> str:
        return self.classes[self.ranked[row, 0]].name


@dataclass(frozen=True)
class Truth:
    """The true labels of some photos. Its arrays have a place for each of `rows`."""

    labelled: LabelledSet
    rows: Ints
    photos: Sequence[LabelledPhoto]
    # The true classes, and each photo's place among them.
    names: Sequence[str]
    labels: Ints
    # False where the model was given the label, so that the photo says nothing of its accuracy.
    is_scored: Mask
    # (predicted classes,): the true class that each is matched with, one to one, or -1.
    partners: Ints
    # Whether the photo's predicted class is the partner of its true one.
    right: Mask


@dataclass(frozen=True)
class SliceColumn:
    """A way to divide the photos. An empty text, or NaN, says that the value is not known."""

    name: str
    # Text gives a slice for each value, and numbers are cut at their quantiles.
    values: Sequence[str] | Floats


@dataclass(frozen=True)
class Audited:
    # Relative to `folder`.
    files: Sequence[str]
    predictions: Predictions
    truth: Truth | None
    # None for a table of predictions whose photos were not given.
    folder: Folder | None
    # None for a table of predictions. Its photos have the same rows as here.
    opened: OpenRun | None
    progress: Progress

    @property
    def vectors(self) -> Floats | None:
        """A unit vector from each encoder, side by side."""
        return self.opened.photos.vectors if self.opened else None

    @cached_property
    def place_in_truth(self) -> Mapping[int, int]:
        """By row."""
        return {row: place for place, row in enumerate(self.truth.rows)} if self.truth else {}

    def pixels(self, row: int, min_side: int | None = None) -> Image.Image | None:
        """None where the photo cannot be read."""
        try:
            return self.folder.open(self.files[row]).pixels(min_side) if self.folder else None
        except PhotoError:
            return None


def sample_of(rows: Ints, most: int) -> Ints:
    """The same on every run, and in order."""
    chosen = np.random.default_rng(0).permutation(len(rows))[:most]
    return rows[np.sort(chosen)]
