"""ImageNet-1K: a folder for each WordNet id, except that `val/` comes flat."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from finename.datasets.labelled import LabelledPhoto, LabelledSet
from finename.datasets.layouts.imagenet_val import read_val_wnids
from finename.datasets.notes import left_out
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
    val_wnids = read_val_wnids(root / prefix) if is_flat else {}
    for path in paths:
        folder, slash, _ = path.partition("/")
        yield path, folder if slash else val_wnids.get(path.rpartition(".")[0], "")
