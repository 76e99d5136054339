"""The leaves of UFGVC, such as Cotton80 and SoyLocal. Each class is a cultivar, by its number."""

from dataclasses import replace
from pathlib import Path

from finename.datasets.labelled import LabelledPhoto, LabelledSet
from finename.datasets.layouts.annotations import listed_in, on_disk
from finename.datasets.splits import splits_to_read

_SPLITS = ("train", "test")


def recognises(root: Path) -> bool:
    return (root / "images").is_dir() and any(_list_of(root, name).is_file() for name in _SPLITS)


def read(root: Path, split: str | None) -> LabelledSet:
    photos: list[LabelledPhoto] = []
    for name in splits_to_read(root, split, _SPLITS):
        with listed_in(_list_of(root, name), 1) as lines:
            listed = [line.rsplit(maxsplit=1) for (line,) in lines]  # A name may hold spaces.
            photos += [
                LabelledPhoto(f"images/{file}", str(int(code)), name) for file, code in listed
            ]
    return replace(on_disk(root, "UFGVC", photos), has_names=False)


def _list_of(root: Path, split: str) -> Path:
    return root / "anno" / f"{split}.txt"
