"""Read a labelled set, whichever way it is laid out."""

from pathlib import Path
from typing import Protocol

from finename.datasets.labelled import LabelledSet
from finename.datasets.layouts import (
    aircraft,
    bioscan,
    birds,
    cars,
    class_folders,
    dogs,
    flowers,
    food,
    fungi,
    ham,
    imagenet,
    inaturalist,
    leaves,
    pets,
    products,
)
from finename.datasets.truth_table import read_truth_table
from finename.errors import FinenameError


class Layout(Protocol):
    """A module that reads one public dataset, as it is published."""

    def recognises(self, root: Path) -> bool: ...

    def read(self, root: Path, split: str | None) -> LabelledSet: ...


_LAYOUTS: tuple[Layout, ...] = (
    *(aircraft, bioscan, birds, cars, dogs, flowers, food, fungi, ham),
    *(imagenet, inaturalist, leaves, pets, products),
)


def read_labelled(photos: Path, truth: Path | None = None, split: str | None = None) -> LabelledSet:
    """Read the labels of the folder `photos` from the table `truth`, or else from its layout.

    Args:
        photos: The folder, which becomes the set's `root`.
        truth: A table with `file`, `label` and perhaps `split`.
        split: The only split to read. This gives the same photos as `LabelledSet.select`, but
            spares a layout listing the others, such as ImageNet's 1.3 million training files.

    Raises:
        FinenameError: If there are no labels, if they are ambiguous, or if `split` is not there.
    """
    try:
        labelled = read_truth_table(photos, truth) if truth else _read_layout(photos, split)
    except OSError as error:
        raise FinenameError(f"Cannot read {error.filename}: {error.strerror}.") from error
    return labelled.select(split)


def _read_layout(root: Path, split: str | None) -> LabelledSet:
    for layout in _LAYOUTS:
        if layout.recognises(root):
            return layout.read(root, split)
    return class_folders.read(root, split)
