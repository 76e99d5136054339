"""Food-101: class folders, with a JSON file for each split."""

import json
from dataclasses import replace
from pathlib import Path

from finename.datasets.labelled import LabelledPhoto, LabelledSet
from finename.datasets.layouts.annotations import on_disk, parsing
from finename.datasets.splits import splits_to_read
from finename.tables.text import read_lines

_SPLITS = ("train", "test")
_ANNOTATORS = (
    "People reviewed the test photos. The training photos were left uncleaned, and some have wrong "
    "labels (the dataset's description)."
)


def recognises(root: Path) -> bool:
    return (root / "images").is_dir() and any(_list_of(root, split).is_file() for split in _SPLITS)


def read(root: Path, split: str | None) -> LabelledSet:
    photos: list[LabelledPhoto] = []
    for name in splits_to_read(root, split, _SPLITS):
        path = _list_of(root, name)
        with parsing(path):
            for dish, stems in json.loads("".join(read_lines(path))).items():
                label = dish.replace("_", " ")
                photos += [LabelledPhoto(f"images/{stem}.jpg", label, name) for stem in stems]
    return replace(on_disk(root, "Food-101", photos), annotators=_ANNOTATORS)


def _list_of(root: Path, split: str) -> Path:
    return root / "meta" / f"{split}.json"
