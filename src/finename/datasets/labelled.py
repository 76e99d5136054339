"""A set of photos whose labels are known."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from finename.datasets.splits import choose_split


@dataclass(frozen=True, slots=True)
class LabelledPhoto:
    file: str
    """Relative to the set's root, separated by "/", and spelled as it is on the disk."""
    label: str
    split: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict, hash=False)
    """Whatever else the source says of the photo, by heading."""


@dataclass(frozen=True)
class LabelledSet:
    """Each photo is listed once, and its file existed when the set was read."""

    root: Path
    layout: str
    """What the labels were read from, such as "class folders" or "Food-101"."""
    photos: Sequence[LabelledPhoto]
    aliases: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The other names of each label that has any."""
    notes: Sequence[str] = ()
    """Sentences for the user, on what was left out or merged."""
    stand_in_splits: Mapping[str, str] = field(default_factory=dict)
    """The split that serves for one that the set lacks, as ImageNet's "val" does for "test"."""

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
