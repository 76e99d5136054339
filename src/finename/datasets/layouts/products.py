"""Stanford Online Products. A class is one listing on eBay, and no class is in both splits."""

from dataclasses import replace
from pathlib import Path

from finename.datasets.labelled import LabelledPhoto, LabelledSet
from finename.datasets.layouts.annotations import listed_in, on_disk
from finename.datasets.splits import splits_to_read

_SPLITS = ("train", "test")


def recognises(root: Path) -> bool:
    return any(_list_of(root, split).is_file() for split in _SPLITS)


def read(root: Path, split: str | None) -> LabelledSet:
    photos: list[LabelledPhoto] = []
    for name in splits_to_read(root, split, _SPLITS):
        with listed_in(_list_of(root, name), 4) as lines:
            listed = [(file, code) for key, code, _, file in lines if key != "image_id"]
        photos += [LabelledPhoto(file, code, name) for file, code in listed]
    lineages = {photo.label: (_kind(photo.file),) for photo in photos}
    labelled = on_disk(root, "Stanford Online Products", photos, lineages=lineages)
    return replace(labelled, has_names=False)


def _list_of(root: Path, split: str) -> Path:
    return root / f"Ebay_{split}.txt"


def _kind(file: str) -> str:
    """From a path such as "coffee_maker_final/111565973962_0.JPG"."""
    return file.partition("/")[0].removesuffix("_final").replace("_", " ")
