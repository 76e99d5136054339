"""Labels from the names of folders: `<class>/` or `<split>/<class>/`."""

from collections.abc import Mapping
from pathlib import Path

from finename.datasets.labelled import LabelledPhoto, LabelledSet
from finename.datasets.labels import tidy, usual_spellings
from finename.datasets.notes import left_out, merged
from finename.datasets.splits import STANDARD_SPLITS, choose_split, split_name
from finename.errors import FinenameError
from finename.photos.scan import is_skipped, scan


def read_class_folders(root: Path, split: str | None) -> LabelledSet:
    """Photos deeper down belong to the class folder that they are under."""
    folders = _split_folders(root)
    strays = [f"{name}/" for name in _subfolders(root) if folders and name not in folders]
    if split is not None and folders:
        chosen = choose_split(root, split, set(folders.values()))
        folders = {folder: name for folder, name in folders.items() if name == chosen}

    filed: list[tuple[str, str, str | None]] = []
    unreadable = []
    for folder, name in folders.items() or [("", None)]:
        for file in scan(root / folder):
            path = f"{folder}/{file.path}" if folder else file.path
            class_folder, slash, _ = file.path.partition("/")
            if file.problem:
                unreadable.append(path)
            elif not slash:
                strays.append(path)
            elif not file.twin_of:
                filed.append((path, tidy(class_folder.replace("_", " ")), name))

    spellings = usual_spellings(label for _, label, _ in filed)
    if len(set(spellings.values())) < 2:
        raise FinenameError(f"Found no labels in {root}; give a truth table with --truth.")
    photos = [LabelledPhoto(path, spellings[label], name) for path, label, name in filed]
    notes = [
        *left_out("what is in no class folder", strays),
        *left_out("what cannot be read", unreadable),
        *merged(spellings),
    ]
    return LabelledSet(root, "class folders", photos, notes=notes)


def _split_folders(root: Path) -> Mapping[str, str | None]:
    folders = {f: split_name(f) for f in _subfolders(root) if split_name(f) in STANDARD_SPLITS}
    return folders


def _subfolders(folder: Path) -> list[str]:
    return sorted(path.name for path in folder.glob("*/") if not is_skipped(path.name))
