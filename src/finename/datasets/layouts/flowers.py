"""Oxford Flowers-102: numbered photos, with their labels and splits in two MATLAB files."""

from pathlib import Path

from scipy.io import loadmat

from finename.datasets.labelled import LabelledPhoto, LabelledSet
from finename.datasets.layouts.annotations import on_disk, parsing
from finename.datasets.splits import splits_to_read

_NAMES = Path(__file__).with_name("flowers.txt")
_LABELS, _SPLITS = "imagelabels.mat", "setid.mat"
_SPLIT_KEYS = {"train": "trnid", "val": "valid", "test": "tstid"}


def recognises(root: Path) -> bool:
    return (root / "jpg").is_dir() and any((root / name).exists() for name in (_LABELS, _SPLITS))


def read(root: Path, split: str | None) -> LabelledSet:
    # Both classes and photos are numbered from 1.
    names = dict(enumerate(_NAMES.read_text(encoding="utf-8").splitlines(), start=1))
    with parsing(root / _LABELS):
        classes = loadmat(root / _LABELS)["labels"].ravel().tolist()
        labels = {number: names[index] for number, index in enumerate(classes, start=1)}
    with parsing(root / _SPLITS):
        members = loadmat(root / _SPLITS)
        photos = [
            LabelledPhoto(f"jpg/image_{number:05d}.jpg", labels[number], name)
            for name in splits_to_read(root, split, _SPLIT_KEYS)
            for number in members[_SPLIT_KEYS[name]].ravel().astype(int).tolist()
        ]
    return on_disk(root, "Flowers-102", photos)
