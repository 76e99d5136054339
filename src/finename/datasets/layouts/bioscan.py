"""BIOSCAN-1M and BIOSCAN-5M: insects, with one large table, from their archives or their loader."""

import posixpath
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from finename.datasets.cells import tidy
from finename.datasets.labelled import LabelledPhoto, LabelledSet
from finename.datasets.layouts.annotations import on_disk, read_rows, whole_number
from finename.datasets.lineages import RANKS, is_known, taxon_lineage
from finename.datasets.splits import split_name

_PACKAGES = ("cropped_256", "original_256", "cropped", "original_full")
# The loader keeps an edition in a folder of its own, and BIOSCAN-1M's archives unpack to "bioscan".
_FOLDERS = (".", "bioscan5m", "bioscan1m", "bioscan")
_COLUMNS = ("country", "province_state")


@dataclass(frozen=True)
class _Edition:
    name: str
    table: str
    # The headings of its columns.
    label: str
    split: str
    specimen: str
    path_parts: tuple[str, ...]
    path: Callable[[Mapping[str, str]], str]
    annotators: str | None = None


_EDITIONS = (
    _Edition(
        "BIOSCAN-5M",
        "metadata/csv/BIOSCAN_5M_Insect_Dataset_metadata.csv",
        label="species",
        split="split",
        specimen="processid",
        path_parts=("chunk",),
        path=lambda row: posixpath.join(row["split"], row["chunk"], f"{row['processid']}.jpg"),
    ),
    # Few of its insects have a species, so its usual task is the families of flies.
    _Edition(
        "BIOSCAN-1M",
        "BIOSCAN_Insect_Dataset_metadata.tsv",
        label="family",
        split="large_diptera_family",
        specimen="sampleid",
        path_parts=("chunk_number", "image_file"),
        path=lambda row: f"part{whole_number(row['chunk_number'])}/{row['image_file']}",
        annotators="An expert classified each record (the BIOSCAN-1M paper, 2023).",
    ),
)
# The bulk of each edition, which is not labelled to the rank of its task.
_UNLABELLED = ("pretrain", "no_split")


def recognises(root: Path) -> bool:
    return bool(_tables(root))


def read(root: Path, split: str | None) -> LabelledSet:
    edition, table = _tables(root)[0]
    package = _package(root, table)
    ranks = RANKS[: RANKS.index(edition.label)] if edition.label in RANKS else RANKS
    present = [edition.label, edition.split, *edition.path_parts]
    photos, lineages = [], {}
    for row in read_rows(table, [edition.specimen], present, [*ranks, *_COLUMNS]):
        label, name = tidy(row[edition.label]), split_name(row[edition.split])
        if is_known(label) and name not in _UNLABELLED:
            file = f"{package}/{edition.path(row)}"
            columns = {column: row[column] for column in _COLUMNS}
            photos.append(LabelledPhoto(file, label, name, columns, group=row[edition.specimen]))
            if label not in lineages:
                lineages[label] = taxon_lineage(label, row)
    labelled = on_disk(root, edition.name, photos, lineages=lineages)
    return replace(labelled, annotators=edition.annotators)


def _tables(root: Path) -> list[tuple[_Edition, Path]]:
    places = (
        (edition, root / folder / edition.table) for folder in _FOLDERS for edition in _EDITIONS
    )
    return [(edition, table) for edition, table in places if table.is_file()]


def _package(root: Path, table: Path) -> str:
    """The folder of photos, from `root`. One beside the table goes before another edition's."""
    folders = sorted(_FOLDERS, key=lambda folder: not table.is_relative_to(root / folder))
    places = [Path(folder, "images", name) for folder in folders for name in _PACKAGES]
    places += map(Path, _PACKAGES)
    return next((place for place in places if (root / place).is_dir()), places[0]).as_posix()
