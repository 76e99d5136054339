"""Which photos the methods discover from, and which they are scored on."""

from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from finename.datasets.labelled import LabelledPhoto, LabelledSet, apart_from
from finename.errors import FinenameError

# The first that a set has is used.
_TRAINING_SPLITS = ("discovery", "train", "trainval", "train_mini")
_TEST_SPLITS = ("test", "val")


@dataclass(frozen=True)
class Draw:
    """The labels of `discovery` served to draw it, and serve for nothing else."""

    discovery: Sequence[LabelledPhoto]
    test: Sequence[LabelledPhoto]
    notes: Sequence[str]

    @property
    def labels(self) -> list[str]:
        return sorted({photo.label for photo in (*self.discovery, *self.test)})


def draw(labelled: LabelledSet, per_class: int, seed: int, recorded: Container[Path] = ()) -> Draw:
    """Take up to `per_class` training photos of each class: `recorded` ones, if there are any."""
    if per_class < 1:
        raise FinenameError(f"--per-class must be at least 1, not {per_class}.")
    training, test = _split(labelled, _TRAINING_SPLITS), _split(labelled, _TEST_SPLITS)
    training, notes = apart_from(test, training)
    if {photo.label for photo in training}.isdisjoint(photo.label for photo in test):
        raise FinenameError(
            f"No class in {labelled.root} has both training photos and separate test photos, "
            "which this experiment needs."
        )
    replied = [p for p in training if recorded and (labelled.root / p.file).resolve() in recorded]
    if 0 < len(replied) < len(training):
        notes.append(f"Drew only from the {len(replied):,} training photos that have a reply.")

    by_class = defaultdict(list)
    for photo in sorted(replied or training, key=lambda photo: photo.file):
        by_class[photo.label].append(photo)
    random = np.random.default_rng(seed)
    discovery = [
        photos[place]
        for _, photos in sorted(by_class.items())
        for place in random.permutation(len(photos))[:per_class]
    ]
    labels = sorted({photo.label for photo in test})
    if short := [label for label in labels if len(by_class[label]) < per_class]:
        notes.append(
            f"{len(short):,} of the {len(labels):,} tested classes had fewer than {per_class} "
            f'photos to draw, such as "{short[0]}".'
        )
    return Draw(discovery, test, notes)


def _split(labelled: LabelledSet, names: Sequence[str]) -> Sequence[LabelledPhoto]:
    splits = labelled.splits
    if found := [name for name in names if name in splits]:
        return labelled.select(found[0]).photos
    has = f"only {', '.join(splits)}" if splits else "none"
    raise FinenameError(
        f"The experiment needs a train and a test split, as folders or in a `split` column, "
        f"and {labelled.root} has {has}."
    )
