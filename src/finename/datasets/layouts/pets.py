"""Oxford-IIIT Pets. Only its lists say what belongs to it: `images/` holds strays too."""

from dataclasses import replace
from pathlib import Path

from finename.datasets.labelled import LabelledPhoto, LabelledSet
from finename.datasets.layouts.annotations import on_disk, parsing
from finename.datasets.splits import splits_to_read
from finename.tables.text import read_lines

_SPLITS = ("trainval", "test")
_STAND_INS = {"train": "trainval"}
_SPECIES = {"1": "cat", "2": "dog"}


def recognises(root: Path) -> bool:
    return (root / "images").is_dir() and _list_of(root, "trainval").is_file()


def read(root: Path, split: str | None) -> LabelledSet:
    photos: list[LabelledPhoto] = []
    for name in splits_to_read(root, split, _SPLITS, _STAND_INS):
        path = _list_of(root, name)
        with parsing(path):
            photos += [_photo(line, name) for line in read_lines(path) if line.strip()]
    return replace(on_disk(root, "Oxford Pets", photos), stand_in_splits=_STAND_INS)


def _list_of(root: Path, split: str) -> Path:
    return root / "annotations" / f"{split}.txt"


def _photo(line: str, split: str) -> LabelledPhoto:
    """Read a line such as "basset_hound_10 4 2 3"."""
    stem, _class, species, _breed = line.split()
    label = stem[: stem.rindex("_")].replace("_", " ").title()
    return LabelledPhoto(f"images/{stem}.jpg", label, split, {"species": _SPECIES[species]})
