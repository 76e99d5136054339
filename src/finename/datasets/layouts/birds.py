"""CUB-200-2011 and NABirds: space-separated lists that are joined by each photo's id."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from finename.datasets.labelled import Box, LabelledPhoto, LabelledSet
from finename.datasets.layouts.annotations import listed_in, on_disk, parsing, values_by_id
from finename.datasets.lineages import above
from finename.datasets.splits import splits_to_read

_SPLITS = {"1": "train", "0": "test"}
_CLASSES_OF_PHOTOS = "image_class_labels.txt"
_NUMBER = re.compile(r"^\d+\.")  # As in "001.Black_footed_Albatross".
# Photo, attribute, 1 for present, and two more fields, or in some 600 of CUB's lines three.
_PRESENT = re.compile(r"^(\S+)[ \t]+(\S+)[ \t]+1[ \t]", re.MULTILINE)
_NABIRDS_ANNOTATORS = "Citizen scientists and domain experts (Van Horn and others, CVPR 2015)."


def recognises(root: Path) -> bool:
    return (root / "images").is_dir() and (root / _CLASSES_OF_PHOTOS).is_file()


def read(root: Path, split: str | None) -> LabelledSet:
    wanted = splits_to_read(root, split, _SPLITS.values())
    # NABirds numbers the groups of its hierarchy too, so its photos' classes have gaps.
    classes = values_by_id(root / "classes.txt")
    names = {key: _NUMBER.sub("", name).replace("_", " ") for key, name in classes.items()}
    with listed_in(root / _CLASSES_OF_PHOTOS, 2) as lines:
        class_ids = dict(lines)
        labels = {photo: names[class_id] for photo, class_id in class_ids.items()}
    with listed_in(root / "train_test_split.txt", 2) as lines:
        splits = {photo: _SPLITS[is_training] for photo, is_training in lines}
    boxes, parts, attributes = _boxes(root), _parts(root), _attributes(root)
    with listed_in(root / "images.txt", 2) as lines:
        photos = [
            LabelledPhoto(
                f"images/{file}",
                labels[photo],
                splits[photo],
                box=boxes.get(photo),
                parts=parts.get(photo, {}),
                attributes=tuple(attributes.get(photo, ())),
            )
            for photo, file in lines
            if splits[photo] in wanted
        ]
    if not (root / "hierarchy.txt").is_file():
        return on_disk(root, "CUB-200-2011", photos)
    lineages = _lineages(root / "hierarchy.txt", names, set(class_ids.values()))
    labelled = on_disk(root, "NABirds", photos, lineages=lineages)
    return replace(labelled, annotators=_NABIRDS_ANNOTATORS)


def _boxes(root: Path) -> dict[str, Box]:
    if not (path := root / "bounding_boxes.txt").is_file():
        return {}
    with listed_in(path, 5) as lines:
        return {photo: Box.from_size(*map(float, numbers)) for photo, *numbers in lines}


def _parts(root: Path) -> Mapping[str, dict[str, tuple[float, float]]]:
    parts: defaultdict[str, dict[str, tuple[float, float]]] = defaultdict(dict)
    if (path := root / "parts" / "part_locs.txt").is_file():
        names = values_by_id(root / "parts" / "parts.txt")
        with listed_in(path, 5) as lines:
            for photo, part, x, y, is_visible in lines:
                if int(is_visible):
                    parts[photo][names[part]] = float(x), float(y)
    return parts


def _attributes(root: Path) -> Mapping[str, list[str]]:
    attributes: defaultdict[str, list[str]] = defaultdict(list)
    path = root / "attributes" / "image_attribute_labels.txt"
    # The archive unpacks their names beside the dataset's folder, and not where its README says.
    places = (path.parent, root, root.absolute().parent)
    lists = [file for place in places if (file := place / "attributes.txt").is_file()]
    if path.is_file():
        names = {
            key: name.replace("_", " ").replace("::", ": ")
            for key, name in (values_by_id(lists[0]) if lists else {}).items()
        }
        with parsing(path):  # Splitting each of its 3.7 million lines would be much slower.
            for photo, key in _PRESENT.findall(path.read_text(encoding="utf-8-sig")):
                attributes[photo].append(names.get(key) or f"attribute {key}")
    return attributes


def _lineages(path: Path, names: Mapping[str, str], used: set[str]) -> dict[str, tuple[str, ...]]:
    parents = values_by_id(path)

    def path_to(node: str) -> list[str]:
        return [*(path_to(parents[node]) if node in parents else ()), names[node]]

    with parsing(path):
        return {names[leaf]: above(names[leaf], path_to(leaf)) for leaf in used}
