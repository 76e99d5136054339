"""What every check is given. Arrays have a row for each photo, unless they say otherwise."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from finename.arrays import Floats, Ints, Mask
from finename.datasets.labelled import LabelledPhoto, LabelledSet
from finename.embedding.run_photos import RunPhotos
from finename.labelling.opened import OpenRun
from finename.methods.diagnostics.cohesion import looks_of
from finename.photos.errors import PhotoError
from finename.photos.folder import Folder
from finename.progress import Progress
from finename.run.classes import PhotoClass

# In place of `ok`, where the label is a person's.
CHECKED = "checked"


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
        return self.names[int(self.ranked[row, 0])]

    @cached_property
    def names(self) -> list[str]:
        return [each.name for each in self.classes]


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
    # Whether the photo's predicted class is the partner of its true one, or see `by_name`.
    right: Mask
    # (predicted classes, true classes): where the one has the other's name, or an alias of it.
    same_names: Mask
    # By true name, its other names.
    aliases: Mapping[str, Sequence[str]]

    @property
    def has_names(self) -> bool:
        """False for codes that the model does not use, by which no name can be checked."""
        return self.labelled.has_names or bool(self.same_names.any())

    @cached_property
    def scored(self) -> "Truth":
        """Only the photos that say something of accuracy."""
        kept = np.flatnonzero(self.is_scored)
        return replace(
            self,
            rows=self.rows[kept],
            photos=[self.photos[place] for place in kept.tolist()],
            labels=self.labels[kept],
            is_scored=self.is_scored[kept],
            right=self.right[kept],
        )


@dataclass(frozen=True)
class SliceColumn:
    """A way to divide the photos. An empty text, or NaN, says that the value is not known."""

    name: str
    # Text gives a slice for each value, and numbers are cut at their quantiles.
    values: Sequence[str] | Floats


@dataclass(frozen=True)
class Audited:
    # One for each photo, relative to the photo folder.
    files: Sequence[str]
    # The row of every file, with the copies that `files` leaves out.
    row_of: Mapping[str, int]
    predictions: Predictions
    # The classes as they stand: the machine's, with people's corrections on top.
    labels: Ints
    # Of `labels`, or None where a table gives none.
    confidence: Floats | None
    progress: Progress
    # With the same rows. None for a table of predictions whose photos were not given.
    photos: RunPhotos | None = None
    # These three are None for a table of predictions.
    opened: OpenRun | None = None
    # As in `labels.csv`, or CHECKED.
    statuses: NDArray[np.str_] | None = None
    # Where `learn` was given the label.
    is_given: Mask | None = None
    truth: Truth | None = None

    def name_of(self, row: int) -> str:
        return self.predictions.names[int(self.labels[row])]

    @cached_property
    def main_rows(self) -> Ints:
        """One for each photo, where a photo with several subjects has several rows."""
        return np.unique(list(self.row_of.values()))

    @property
    def folder(self) -> Folder | None:
        return self.photos.folder if self.photos else None

    @property
    def vectors(self) -> Floats | None:
        """A unit vector from each encoder, side by side."""
        return self.photos.vectors if self.photos else None

    @cached_property
    def looks(self) -> Floats | None:
        vectors = self.vectors
        return None if vectors is None else looks_of(vectors, len(np.unique(self.labels)))

    def pixels(self, row: int, min_side: int | None = None) -> Image.Image | None:
        """None where the photo cannot be read."""
        try:
            return self.photos.pixels(row, min_side) if self.photos else None
        except PhotoError:
            return None


def sample_of(rows: Ints, most: int) -> Ints:
    """The same on every run, and in order."""
    chosen = np.random.default_rng(0).permutation(len(rows))[:most]
    return rows[np.sort(chosen)]
