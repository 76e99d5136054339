"""ImageNet-1K: a folder for each WordNet id, except that `val/` comes flat."""

import io
import re
import tarfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from scipy.io import loadmat

from finename.datasets.labelled import LabelledPhoto, LabelledSet, left_out
from finename.datasets.layouts.annotations import parsing
from finename.datasets.splits import splits_to_read
from finename.errors import FinenameError
from finename.photos.scan import scan
from finename.tables.reader import read_table

_NAMES = Path(__file__).with_name("imagenet.tsv")
_KAGGLE_PREFIX = "ILSVRC/Data/CLS-LOC/"
_SPLITS = ("train", "val")
_STAND_INS = {"test": "val"}  # The labels of the real test split were never published.
_WNID = re.compile(r"n\d{8}")
_VAL_FILE = re.compile(r"ILSVRC2012_val_\d{8}\.\w+")

_DEVKIT = "ILSVRC2012_devkit_t12"
_SYNSETS = f"{_DEVKIT}/data/meta.mat"
_TRUTH = f"{_DEVKIT}/data/ILSVRC2012_validation_ground_truth.txt"
_KAGGLE_TABLE = "LOC_val_solution.csv"
_KAGGLE_DEPTH = 4  # Its table lies above ILSVRC/Data/CLS-LOC/val.


def recognises(root: Path) -> bool:
    return bool(_split_folders(root))


def read(root: Path, split: str | None) -> LabelledSet:
    rows = [row.cells for row in read_table(_NAMES, ["wnid", "name"], ["aliases"])]
    names = {row["wnid"]: row["name"] for row in rows}
    folders = _split_folders(root)
    wanted = splits_to_read(root, split, set(filter(None, folders.values())), _STAND_INS)
    photos, strays = [], []
    for prefix, name in folders.items():
        if name is not None and name not in wanted:
            continue
        for path, wnid in _wnids(root, prefix):
            if wnid in names:
                photos.append(LabelledPhoto(prefix + path, names[wnid], name))
            else:
                strays.append(prefix + path)
    if not photos:
        raise FinenameError(f"{root} has no photos of the 1,000 classes of ImageNet-1K.")
    labels = {photo.label for photo in photos}
    aliases = {
        row["name"]: tuple(row["aliases"].split(";"))
        for row in rows
        if row["aliases"] and row["name"] in labels
    }
    notes = left_out("photos of none of the 1,000 classes", strays)
    return LabelledSet(root, "ImageNet-1K", photos, aliases, notes, _STAND_INS)


def _split_folders(root: Path) -> Mapping[str, str | None]:
    """The split of each folder of photos, by the prefix of its paths. It may be `root` itself."""
    folders = {f"{above}{split}/": split for above in ("", _KAGGLE_PREFIX) for split in _SPLITS}
    if found := {prefix: name for prefix, name in folders.items() if _is_split(root / prefix)}:
        return found
    own_name = root.absolute().name
    return {"": own_name if own_name in _SPLITS else None} if _is_split(root) else {}


def _is_split(folder: Path) -> bool:
    return folder.is_dir() and any(
        (_WNID.fullmatch(path.name) and path.is_dir()) or _VAL_FILE.fullmatch(path.name)
        for path in folder.iterdir()
    )


def _wnids(root: Path, prefix: str) -> Iterator[tuple[str, str]]:
    """Each photo of a split, with its WordNet id or else with something that is none."""
    paths = [file.path for file in scan(root / prefix) if not file.problem]
    is_flat = any(map(_VAL_FILE.fullmatch, paths))
    val_wnids = _read_val_wnids(root / prefix) if is_flat else {}
    for path in paths:
        folder, slash, _ = path.partition("/")
        yield path, folder if slash else val_wnids.get(path.rpartition(".")[0], "")


def _read_val_wnids(val: Path) -> dict[str, str]:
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
