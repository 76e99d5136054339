"""Labels from the names of folders: `<class>/` or `<split>/<class>/`."""

from collections.abc import Collection
from pathlib import Path

from finename.datasets.cells import are_names, tidy, usual_spellings
from finename.datasets.labelled import UNFILED, LabelledPhoto, LabelledSet, left_out, merged
from finename.datasets.splits import STANDARD_SPLITS, split_name, splits_to_read
from finename.errors import FinenameError
from finename.photos.scan import is_photo, is_skipped, scan
from finename.photos.twin_names import RAW, file_name


def read(root: Path, split: str | None) -> LabelledSet:
    folders, strays = _folders_to_read(root, split)
    filed: list[tuple[str, str, str | None]] = []
    unreadable = []
    for prefix, name in folders.items():
        for file in scan(root / prefix):
            class_folder, slash, _ = file.path.partition("/")
            label = tidy(class_folder.replace("_", " "))
            if file.problem:
                unreadable.append(prefix + file.path)
            elif not (slash and label):
                strays.append(prefix + file.path)
            elif not (file.twin_of and file_name(file.path).kind == RAW):
                filed.append((prefix + file.path, label, name))

    spellings = usual_spellings(label for _, label, _ in filed)
    # A lone folder is far more likely to be a wrapper, such as "images", than a class.
    if len(set(spellings.values())) < 2:
        place = root / next(iter(folders)) if len(folders) == 1 else root
        raise FinenameError(
            f"{place} holds neither class folders nor a known dataset;"
            " give its labels as a table, with --truth."
        )
    photos = [LabelledPhoto(path, spellings[label], name) for path, label, name in filed]
    notes = [
        *left_out(UNFILED, strays),
        *left_out("what cannot be read", unreadable),
        *merged(spellings),
    ]
    return LabelledSet(root, "class folders", photos, notes=notes, has_names=are_names(spellings))


def _folders_to_read(root: Path, split: str | None) -> tuple[dict[str, str | None], list[str]]:
    """The split of each folder that holds class folders, and what lies beside those folders."""
    names = _visible_names(root)
    folders = [name for name in names if (root / name).is_dir()]
    splits = {name: split_name(name) for name in folders if split_name(name) in STANDARD_SPLITS}
    if not splits or _is_a_class_of_trains(root, splits):
        return {"": None}, []
    wanted = splits_to_read(root, split, set(splits.values()))
    strays = [name for name in folders if name not in splits] + list(filter(is_photo, names))
    return {f"{folder}/": name for folder, name in splits.items() if name in wanted}, strays


def _is_a_class_of_trains(root: Path, splits: Collection[str]) -> bool:
    """Among vehicles, "train" is a class: then it is the only split, and holds photos itself."""
    if [name.casefold() for name in splits] != ["train"]:
        return False
    return any(map(is_photo, _visible_names(root.joinpath(*splits))))


def _visible_names(folder: Path) -> list[str]:
    return sorted(path.name for path in folder.glob("*") if not is_skipped(path.name))
