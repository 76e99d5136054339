"""Stanford Dogs: a folder for each breed, with a MATLAB list of the files of each split."""

from pathlib import Path

from scipy.io import loadmat

from finename.datasets.labelled import LabelledPhoto, LabelledSet
from finename.datasets.layouts.annotations import on_disk, parsing, read_box
from finename.datasets.splits import splits_to_read

_SPLITS = ("train", "test")
_SEEN = "These photos are from ImageNet, so a model that was trained on it has seen them."


def recognises(root: Path) -> bool:
    return (root / "Images").is_dir() and any(_list_of(root, name).is_file() for name in _SPLITS)


def read(root: Path, split: str | None) -> LabelledSet:
    photos: list[LabelledPhoto] = []
    for name in splits_to_read(root, split, _SPLITS):
        with parsing(path := _list_of(root, name)):
            cells = loadmat(path)["file_list"].ravel()
            photos += [_photo(root, str(cell.item()), name) for cell in cells]
    return on_disk(root, "Stanford Dogs", photos, notes=[_SEEN])


def _list_of(root: Path, split: str) -> Path:
    return root / f"{split}_list.mat"


def _photo(root: Path, file: str, split: str) -> LabelledPhoto:
    """From a path such as "n02086240-Shih-Tzu/n02086240_1011.jpg"."""
    folder, _name = file.split("/")
    _wnid, breed = folder.split("-", maxsplit=1)
    box = read_box(root / "Annotation" / file.removesuffix(".jpg"))
    return LabelledPhoto(f"Images/{file}", breed.replace("_", " "), split, box=box)
