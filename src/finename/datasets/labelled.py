"""A set of photos whose labels are known."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, Self

from finename.datasets.splits import choose_split


class Box(NamedTuple):
    """A rectangle, in pixels of the file as it is stored: before any turn that its EXIF asks."""

    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def from_size(cls, left: float, top: float, width: float, height: float) -> "Box":
        return cls(left, top, left + width, top + height)


@dataclass(frozen=True, slots=True)
class LabelledPhoto:
    file: str
    """Relative to the set's root, separated by "/", and spelled as it is on the disk."""
    label: str
    split: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict, hash=False)
    """Whatever else the source says of the photo, by heading."""
    box: Box | None = None
    """Where the subject is. It may reach past the photo's edge."""
    parts: Mapping[str, tuple[float, float]] = field(default_factory=dict, hash=False)
    """The x and y of each part that is visible, in the same pixels as the box."""
    attributes: tuple[str, ...] = ()
    """The names of those that are present."""
    group: str | None = None
    """The lesion or observation that it shows. A group's photos belong in one split."""
    crop: Box | None = None
    """The part of the file to use, where the rest is no part of the photo."""


@dataclass(frozen=True)
class LabelledSet:
    """Each photo is listed once."""

    root: Path
    layout: str
    """What the labels were read from, such as "class folders" or "Food-101"."""
    photos: Sequence[LabelledPhoto]
    aliases: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The other names of each label that has any."""
    notes: Sequence[str] = ()
    """Sentences for the user, such as on what was left out or merged."""
    stand_in_splits: Mapping[str, str] = field(default_factory=dict)
    """The split that serves for one that the set lacks, as ImageNet's "val" does for "test"."""
    lineages: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The groups above each label that has any, from broad to narrow, without the label."""
    has_names: bool = True
    """False where the labels are codes, which mean nothing to a model that reads text."""
    annotators: str | None = None
    """A sentence on who labelled the photos, after the set's publishers. None is not known."""

    @property
    def labels(self) -> list[str]:
        return sorted({photo.label for photo in self.photos})

    @property
    def splits(self) -> list[str]:
        return sorted({photo.split for photo in self.photos if photo.split})

    def select(self, split: str | None) -> Self:
        """Keep the photos of one split, or all for `None`. The error names the splits there are."""
        if split is None:
            return self
        chosen = choose_split(self.root, split, self.splits, self.stand_in_splits)
        return replace(self, photos=[photo for photo in self.photos if photo.split == chosen])
