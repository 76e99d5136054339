"""Danish Fungi 2020 and its Mini edition: a table for each split, and photos by observation."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from finename.datasets.cells import tidy
from finename.datasets.labelled import LabelledPhoto, LabelledSet, apart_from
from finename.datasets.layouts.annotations import on_disk, photo_finder, read_rows, whole_number
from finename.datasets.lineages import (
    RANKS,
    distinct_labels,
    taxon_aliases,
    taxon_lineage,
)

_EDITIONS = ("DF20", "DF20M")
_TABLES = {"train": "train", "test": "public_test"}
_CLASS = "scientificName"  # With its authors. `species` is blank for some, and shared by others.
_COLUMNS = ("month", "Habitat", "Substrate", "Latitude", "Longitude")
_ANNOTATORS = "From the observations of the Atlas of Danish Fungi (Picek and others, 2021)."


def recognises(root: Path) -> bool:
    return bool(_tables(root))


def read(root: Path, split: str | None) -> LabelledSet:
    """Both splits are always read, since each bears on the other's labels and photos."""
    optional = ["species", *RANKS, *_COLUMNS]
    rows = {
        name: list(read_rows(table, ["image_path", _CLASS], ["gbifID"], optional))
        for name, table in _tables(root).items()
    }
    classes = {tidy(row[_CLASS]): row for listed in rows.values() for row in listed}
    labels = distinct_labels({name: (tidy(row["species"]), name) for name, row in classes.items()})
    find = photo_finder(root)

    def photo(row: Mapping[str, str], split: str) -> LabelledPhoto:
        columns = {column.lower(): row[column] for column in _COLUMNS}
        observation = whole_number(row["gbifID"]) or None
        return LabelledPhoto(
            find(row["image_path"]), labels[tidy(row[_CLASS])], split, columns, group=observation
        )

    train, test = ([photo(row, name) for row in rows.get(name, ())] for name in _TABLES)
    train, notes = apart_from(test, train)
    labelled = on_disk(
        root,
        "DF20",
        [*train, *test],
        aliases={label: taxon_aliases(label, name) for name, label in labels.items()},
        lineages={label: taxon_lineage(label, classes[name]) for name, label in labels.items()},
        notes=notes,
    )
    return replace(labelled, annotators=_ANNOTATORS)


def _tables(root: Path) -> dict[str, Path]:
    """Of the first edition that is there, each in its latest revision, as "PROD-2"."""
    for edition in _EDITIONS:
        tables = {
            split: max(found, key=lambda path: path.stem)
            for split, name in _TABLES.items()
            if (found := list(root.glob(f"{edition}-{name}_metadata*.csv")))
        }
        if tables:
            return tables
    return {}
