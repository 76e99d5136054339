"""A set of photos whose labels are known."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, Self

from finename.datasets.splits import choose_split

UNLABELLED = "photos that have no label"
UNFILED = "what is in no class folder"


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


def apart_from(
    test: Sequence[LabelledPhoto], train: Sequence[LabelledPhoto]
) -> tuple[list[LabelledPhoto], list[str]]:
    """The photos of `train` that share no group with `test`, and a note on the others."""
    tested = {photo.group for photo in test if photo.group}
    leaks = [photo.file for photo in train if photo.group in tested]
    notes = left_out("training photos of the same lesion or observation as a test photo", leaks)
    return [photo for photo in train if photo.group not in tested], notes


def with_example(event: str, examples: Sequence[str]) -> list[str]:
    more = f" and {len(examples) - 1:,} more" if len(examples) > 1 else ""
    return [f"{event}: {examples[0]}{more}."] if examples else []


def left_out(what: str, examples: Sequence[str]) -> list[str]:
    return with_example(f"Left out {what}", examples)


def merged(spellings: Mapping[str, str]) -> list[str]:
    pairs = [f'"{label}" as "{usual}"' for label, usual in spellings.items() if label != usual]
    return with_example("Merged labels that differ only in letter case or a full stop", pairs)
