"""HAM10000: skin lesions, many of them photographed more than once. It has no split of its own."""

import hashlib
from dataclasses import replace
from pathlib import Path

from finename.datasets.cells import tidy
from finename.datasets.labelled import LabelledPhoto, LabelledSet
from finename.datasets.layouts.annotations import on_disk, photo_finder, read_rows

_TABLES = ("HAM10000_metadata.csv", "HAM10000_metadata.tab", "HAM10000_metadata")
_DIAGNOSES = {
    "akiec": "actinic keratosis or intraepithelial carcinoma",
    "bcc": "basal cell carcinoma",
    "bkl": "benign keratosis",
    "df": "dermatofibroma",
    "mel": "melanoma",
    "nv": "melanocytic nevus",
    "vasc": "vascular lesion",
}
_COLUMNS = ("dx_type", "age", "sex", "localization", "dataset")
_TEST_EVERY = 5
_OWN_SPLIT = "HAM10000 has no split, so a fixed fifth of its lesions serve as the test split."
_ANNOTATORS = (
    "Histopathology for over half of the lesions, and follow-up, expert consensus or confocal "
    "microscopy for the rest (Tschandl, Rosendahl and Kittler, Scientific Data 2018)."
)


def recognises(root: Path) -> bool:
    return any((root / name).is_file() for name in _TABLES)


def read(root: Path, split: str | None) -> LabelledSet:
    table = next(root / name for name in _TABLES if (root / name).is_file())
    rows = list(read_rows(table, ["lesion_id", "image_id", "dx"], [], _COLUMNS))
    columns = [column for column in _COLUMNS if any(row[column] for row in rows)]
    find = photo_finder(root)
    photos = [
        LabelledPhoto(
            find(row["image_id"]),
            _DIAGNOSES.get(row["dx"].casefold(), tidy(row["dx"])),
            _split_of(row["lesion_id"]),
            {column: row[column] for column in columns},
            group=row["lesion_id"],
        )
        for row in rows
    ]
    aliases = {name: (code,) for code, name in _DIAGNOSES.items()}
    labelled = on_disk(root, "HAM10000", photos, aliases=aliases, notes=[_OWN_SPLIT])
    return replace(labelled, annotators=_ANNOTATORS)


def _split_of(group: str) -> str:
    """Puts a fifth of all groups in "test": the same ones on any machine, and in any subset."""
    number = int.from_bytes(hashlib.sha256(group.encode()).digest())
    return "train" if number % _TEST_EVERY else "test"
