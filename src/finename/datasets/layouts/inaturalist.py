"""The iNaturalist competitions of 2017 to 2021: a COCO-style JSON file for each split."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from finename.datasets.cells import MISSING, are_names
from finename.datasets.labelled import LabelledPhoto, LabelledSet
from finename.datasets.layouts.annotations import on_disk, parsing
from finename.datasets.lineages import distinct_labels, taxon_aliases, taxon_lineage
from finename.datasets.splits import splits_to_read

_SPLITS = ("train", "train_mini", "val")
_EARLY_YEARS = ("2017", "2018", "2019")
_CLASS_FOLDER = "[0-9]" * 5 + "_*"  # In 2021, as "00000_Animalia_Annelida_...".
# In 2018 and 2019, the splits' own names are scrambled, and this file was published later.
_REAL_NAMES = "categories.json"
_COLUMNS = ("date", "latitude", "longitude")
_ANNOTATORS = "Citizen scientists, several to a photo (Van Horn and others, CVPR 2018)."


def recognises(root: Path) -> bool:
    return bool(_lists(root))


def read(root: Path, split: str | None) -> LabelledSet:
    lists = _lists(root)
    # The labels of the real test split were never published.
    stand_ins = {"test": "val"} | ({} if "train" in lists else {"train": "train_mini"})
    photos: list[LabelledPhoto] = []
    aliases, lineages = {}, {}
    for name in splits_to_read(root, split, lists, stand_ins):
        with parsing(lists[name]):
            listed = json.loads(lists[name].read_bytes())
            classes = _by_label(_real_categories(root) or listed["categories"])
            photos += _photos(listed, classes, name)
        for label, taxon in classes.items():
            aliases[label] = taxon_aliases(label, _text(taxon.get("common_name")))
            lineages[label] = taxon_lineage(label, taxon)
    labelled = on_disk(root, "iNaturalist", photos, aliases=aliases, lineages=lineages)
    has_names = are_names(labelled.labels)
    return replace(labelled, stand_in_splits=stand_ins, has_names=has_names, annotators=_ANNOTATORS)


def _lists(root: Path) -> dict[str, Path]:
    """Other datasets have such files too, so the folders of photos must be iNaturalist's."""
    if any(root.glob("train_val*/")):
        paths = [(name, root / f"{name}{year}.json") for year in _EARLY_YEARS for name in _SPLITS]
    else:
        paths = [
            (name, root / f"{name}.json")
            for name in _SPLITS
            if any((root / name).glob(_CLASS_FOLDER))
        ]
    return {name: path for name, path in paths if path.is_file()}


def _real_categories(root: Path) -> list[dict[str, Any]]:
    if not (path := root / _REAL_NAMES).is_file():
        return []
    with parsing(path):
        return list(map(dict, json.loads(path.read_bytes())))


def _by_label(categories: Sequence[Mapping[str, Any]]) -> dict[str, Mapping[str, Any]]:
    def names(taxon: Mapping[str, Any]) -> tuple[str, str]:
        name = str(taxon["name"])
        return name, f"{name} ({taxon.get('family') or taxon['id']})"

    labels = distinct_labels({taxon["id"]: names(taxon) for taxon in categories})
    return {labels[taxon["id"]]: taxon for taxon in categories}


def _photos(
    listed: Mapping[str, Any], classes: Mapping[str, Mapping[str, Any]], split: str
) -> list[LabelledPhoto]:
    labels = {taxon["id"]: label for label, taxon in classes.items()}
    label_of = {each["image_id"]: labels[each["category_id"]] for each in listed["annotations"]}
    photos = []
    for image in listed["images"]:
        label = label_of[image["id"]]
        columns = {heading: _text(image.get(heading)) for heading in _COLUMNS}
        columns["supercategory"] = _text(classes[label].get("supercategory"))
        photos.append(LabelledPhoto(image["file_name"], label, split, columns))
    return photos


def _text(value: object) -> str:
    """A missing location is null in some files, and NaN in others."""
    return "" if value is None or str(value) in MISSING else str(value)
