"""Oxford-IIIT Pets. Only its lists say what belongs to it: `images/` holds strays too."""

from dataclasses import replace
from pathlib import Path

from finename.datasets.labelled import LabelledPhoto, LabelledSet
from finename.datasets.layouts.annotations import listed_in, on_disk, read_box
from finename.datasets.splits import splits_to_read

_SPLITS = ("trainval", "test")
_STAND_INS = {"train": "trainval"}
_SPECIES = {"1": "cat", "2": "dog"}


def recognises(root: Path) -> bool:
    return (root / "images").is_dir() and _list_of(root, "trainval").is_file()


def read(root: Path, split: str | None) -> LabelledSet:
    photos: list[LabelledPhoto] = []
    for name in splits_to_read(root, split, _SPLITS, _STAND_INS):
        with listed_in(_list_of(root, name), 4) as lines:  # As "basset_hound_10 4 2 3".
            photos += [_photo(root, stem, name, _SPECIES[kind]) for stem, _, kind, _ in lines]
    lineages = {photo.label: (photo.columns["species"],) for photo in photos}
    labelled = on_disk(root, "Oxford Pets", photos, lineages=lineages)
    return replace(labelled, stand_in_splits=_STAND_INS)


def _list_of(root: Path, split: str) -> Path:
    return root / "annotations" / f"{split}.txt"


def _photo(root: Path, stem: str, split: str, species: str) -> LabelledPhoto:
    label = stem[: stem.rindex("_")].replace("_", " ").title()
    head = read_box(root / "annotations" / "xmls" / f"{stem}.xml")
    return LabelledPhoto(f"images/{stem}.jpg", label, split, {"species": species}, box=head)
