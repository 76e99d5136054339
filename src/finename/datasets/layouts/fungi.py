"""Danish Fungi 2020 and 2024, and their Mini editions: a table for each split."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import product
from pathlib import Path

from finename.datasets.cells import tidy
from finename.datasets.labelled import LabelledPhoto, LabelledSet, apart_from
from finename.datasets.layouts.annotations import on_disk, photo_finder, read_rows, whole_number
from finename.datasets.lineages import RANKS, distinct_labels, taxon_aliases, taxon_lineage

_SPLITS = ("train", "test")
# The name of each edition, and of its table for each split. They share their photos.
_EDITIONS = (
    ("DF20", "DF20-train_metadata*.csv", "DF20-public_test_metadata*.csv"),
    ("DF20", "DF20M-train_metadata*.csv", "DF20M-public_test_metadata*.csv"),
    ("DF24", "DanishFungi2024-train.csv", "DanishFungi2024-pubtest.csv"),
    ("DF24", "DanishFungi2024-Mini-train.csv", "DanishFungi2024-Mini-pubtest.csv"),
)
# The 2024 archives unpack into a folder of their own.
_FOLDERS = (".", "metadata", "DanishFungi2024", "DanishFungi2024-Mini")
_OBSERVATION = ("observationID", "gbifID")
_CLASS = "scientificName"  # With its authors. `species` is blank for some, and shared by others.
_COLUMNS = ("month", "Habitat", "Substrate", "Latitude", "Longitude")
_ANNOTATORS = "From the observations of the Atlas of Danish Fungi (Picek and others, 2021)."


def recognises(root: Path) -> bool:
    return bool(_tables(root)[1])


def read(root: Path, split: str | None) -> LabelledSet:
    """Both splits are always read, since each bears on the other's labels and photos."""
    edition, tables = _tables(root)
    optional = ["species", *_OBSERVATION, *RANKS, *_COLUMNS]
    rows = {
        name: list(read_rows(table, ["image_path", _CLASS], [], optional))
        for name, table in tables.items()
    }
    classes = {tidy(row[_CLASS]): row for listed in rows.values() for row in listed}
    labels = distinct_labels({name: (tidy(row["species"]), name) for name, row in classes.items()})
    find = photo_finder(root)

    def photo(row: Mapping[str, str], split: str) -> LabelledPhoto:
        columns = {column.lower(): row[column] for column in _COLUMNS}
        observation = next((whole_number(row[c]) for c in _OBSERVATION if row[c]), None)
        return LabelledPhoto(
            find(row["image_path"]), labels[tidy(row[_CLASS])], split, columns, group=observation
        )

    train, test = ([photo(row, name) for row in rows.get(name, ())] for name in _SPLITS)
    train, notes = apart_from(test, train)
    labelled = on_disk(
        root,
        edition,
        [*train, *test],
        aliases={label: taxon_aliases(label, name) for name, label in labels.items()},
        lineages={label: taxon_lineage(label, classes[name]) for name, label in labels.items()},
        notes=notes,
    )
    return replace(labelled, annotators=_ANNOTATORS)


def _tables(root: Path) -> tuple[str, dict[str, Path]]:
    """The first edition that is there, with each table in its latest revision, as "PROD-2"."""
    for (edition, *patterns), folder in product(_EDITIONS, _FOLDERS):
        tables = {
            split: max(found, key=lambda path: path.stem)
            for split, pattern in zip(_SPLITS, patterns, strict=True)
            if (found := list((root / folder).glob(pattern)))
        }
        if tables:
            return edition, tables
    return "", {}
