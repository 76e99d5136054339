"""Stanford Cars: a folder for each split, with the same file names in both, and MATLAB lists."""

from pathlib import Path

from scipy.io import loadmat

from finename.datasets.labelled import Box, LabelledPhoto, LabelledSet
from finename.datasets.layouts.annotations import on_disk, parsing
from finename.datasets.splits import splits_to_read

_NAMES = "devkit/cars_meta.mat"
# The devkit's own list of the test photos has no classes.
_LISTS = {"train": "cars_train_annos.mat", "test": "cars_test_annos_withlabels.mat"}
_EDGES = ("bbox_x1", "bbox_y1", "bbox_x2", "bbox_y2")


def recognises(root: Path) -> bool:
    return (root / _NAMES).is_file()


def read(root: Path, split: str | None) -> LabelledSet:
    with parsing(root / _NAMES):
        classes = loadmat(root / _NAMES, squeeze_me=True)["class_names"]
        names = dict(enumerate(map(str, classes), start=1))
    photos: list[LabelledPhoto] = []
    notes = []
    for name in splits_to_read(root, split, _LISTS):
        path = _nearest(root, "devkit", _LISTS[name])
        if name == "test" and split is None and not path.is_file():
            notes.append(f"Left out the test photos, whose labels are in {path.name}: put it here.")
            continue
        # Kaggle's copy has each folder inside another of the same name.
        folder = _nearest(root, f"cars_{name}", f"cars_{name}").relative_to(root).as_posix()
        with parsing(path):
            photos += [
                LabelledPhoto(
                    f"{folder}/{car['fname']}",
                    names[int(car["class"])],
                    name,
                    box=Box(*(float(car[edge]) for edge in _EDGES)),
                )
                for car in loadmat(path, squeeze_me=True)["annotations"].ravel()
            ]
    return on_disk(root, "Stanford Cars", photos, notes=notes)


def _nearest(root: Path, folder: str, name: str) -> Path:
    return root / folder / name if (root / folder / name).exists() else root / name
