"""FGVC-Aircraft: a list for each split and level of its hierarchy. The label is the variant."""

from dataclasses import replace
from pathlib import Path

from PIL import Image

from finename.datasets.labelled import Box, LabelledPhoto, LabelledSet
from finename.datasets.layouts.annotations import listed_in, on_disk, values_by_id
from finename.datasets.lineages import above
from finename.datasets.splits import splits_to_read

_SPLITS = ("train", "val", "test")
_LEVELS = ("manufacturer", "family")
_BANNER_PIXELS = 20  # The photographer's copyright, along the bottom.


def recognises(root: Path) -> bool:
    return any(_list_of(_data(root), "variant", split).is_file() for split in _SPLITS)


def read(root: Path, split: str | None) -> LabelledSet:
    data = _data(root)
    folder, boxes = (data / "images").relative_to(root).as_posix(), _boxes(data)
    photos: list[LabelledPhoto] = []
    aliases, lineages = {}, {}
    for name in splits_to_read(root, split, _SPLITS):
        lists = {level: _list_of(data, level, name) for level in _LEVELS}
        groups = {level: values_by_id(path) for level, path in lists.items() if path.is_file()}
        for key, variant in values_by_id(_list_of(data, "variant", name)).items():
            levels = {level: of[key] for level, of in groups.items() if key in of}
            file = f"{folder}/{key}.jpg"
            photos.append(LabelledPhoto(file, variant, name, levels, box=boxes.get(key)))
            lineages[variant] = above(variant, levels.values())
            if (maker := levels.get("manufacturer")) and not variant.startswith(maker):
                aliases[variant] = (f"{maker} {variant}",)
    labelled = on_disk(root, "FGVC-Aircraft", photos, aliases=aliases, lineages=lineages)
    cropped = [replace(each, crop=_above_banner(root / each.file)) for each in labelled.photos]
    return replace(labelled, photos=cropped)


def _data(root: Path) -> Path:
    return root / "data" if (root / "data" / "images").is_dir() else root


def _list_of(data: Path, level: str, split: str) -> Path:
    return data / f"images_{level}_{split}.txt"


def _boxes(data: Path) -> dict[str, Box]:
    if not (path := data / "images_box.txt").is_file():
        return {}
    with listed_in(path, 5) as lines:  # Its pixels are counted from 1.
        return {
            key: Box(float(left) - 1, float(top) - 1, float(right), float(bottom))
            for key, left, top, right, bottom in lines
        }


def _above_banner(path: Path) -> Box | None:
    try:
        with Image.open(path) as image:  # This reads the header alone.
            width, height = image.size
    except (OSError, Image.DecompressionBombError):
        return None  # Whatever reads its pixels will say what is wrong with it.
    return Box(0, 0, width, height - _BANNER_PIXELS) if height > _BANNER_PIXELS else None
