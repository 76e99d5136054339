"""The classes of ImageNet's flat `val/` folder, from the devkit or from Kaggle's table."""

import io
import tarfile
from pathlib import Path

from scipy.io import loadmat

from finename.datasets.layouts.annotations import parsing
from finename.errors import FinenameError
from finename.tables.reader import read_table

_DEVKIT = "ILSVRC2012_devkit_t12"
_SYNSETS = f"{_DEVKIT}/data/meta.mat"
_TRUTH = f"{_DEVKIT}/data/ILSVRC2012_validation_ground_truth.txt"
_KAGGLE_TABLE = "LOC_val_solution.csv"
_KAGGLE_DEPTH = 4  # Its table lies above ILSVRC/Data/CLS-LOC/val.


def read_val_wnids(val: Path) -> dict[str, str]:
    """The WordNet id of each photo, by its name without the extension."""
    for folder in val.absolute().parents[:_KAGGLE_DEPTH]:
        if (folder / _DEVKIT).is_dir():
            return _from_devkit(folder)
        if (archive := folder / f"{_DEVKIT}.tar.gz").is_file():
            return _from_archive(archive)
        if (table := folder / _KAGGLE_TABLE).is_file():
            return _from_kaggle(table)
    raise FinenameError(f"The labels of {val} are in {_DEVKIT}.tar.gz; put it beside that folder.")


def _from_devkit(folder: Path) -> dict[str, str]:
    with parsing(folder / _SYNSETS):
        wnids = _wnids_by_id((folder / _SYNSETS).read_bytes())
    with parsing(folder / _TRUTH):
        return _wnids_by_photo((folder / _TRUTH).read_bytes(), wnids)


def _from_archive(path: Path) -> dict[str, str]:
    with parsing(path), tarfile.open(path) as archive:
        synsets, truth = archive.extractfile(_SYNSETS), archive.extractfile(_TRUTH)
        if synsets is None or truth is None:
            raise tarfile.ReadError("a folder stands in the place of a file")
        return _wnids_by_photo(truth.read(), _wnids_by_id(synsets.read()))


def _from_kaggle(path: Path) -> dict[str, str]:
    # Each box is a WordNet id and four corners, and all of a photo's boxes have the same id.
    rows = [row.cells for row in read_table(path, ["ImageId", "PredictionString"])]
    return {row["ImageId"]: row["PredictionString"].split()[0] for row in rows}


def _wnids_by_id(synsets: bytes) -> dict[int, str]:
    """The devkit numbers the classes in an order of its own, not that of their WordNet ids."""
    records = loadmat(io.BytesIO(synsets), squeeze_me=True)["synsets"]
    return {int(record["ILSVRC2012_ID"]): str(record["WNID"]) for record in records}


def _wnids_by_photo(truth: bytes, wnids: dict[int, str]) -> dict[str, str]:
    """Line n is for photo n, however many photos are missing from the folder."""
    ids = enumerate(map(int, truth.split()), start=1)
    return {f"ILSVRC2012_val_{number:08d}": wnids[class_id] for number, class_id in ids}
