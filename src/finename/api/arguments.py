"""Python's values as the folders and tables that jobs read, so that both are read by one rule."""

import csv
import hashlib
import io
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from contextlib import closing, contextmanager, suppress
from numbers import Integral, Real
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NoReturn

import numpy as np
from PIL import Image

from finename.datasets.cells import heading_key
from finename.datasets.truth_table import SYNONYMS
from finename.errors import FinenameError
from finename.labelling.keywords import PathLike
from finename.labelling.settings import DECLARED
from finename.naming.checklist import read_checklist
from finename.paths import typed_path
from finename.photos import listed
from finename.photos.listed import ListedFiles
from finename.progress import Progress
from finename.run.folder import FROM_PYTHON, Run, check_free, is_run
from finename.tables.atomic import replacing

# An array is anything that NumPy can read as one, such as a tensor.
Picture = PathLike | Image.Image | bytes | np.ndarray
Photos = Picture | Iterable[Picture]
# A table's path, labels by file or position, a label for each photo, or a DataFrame.
Truth = PathLike | Mapping[Any, Any] | Iterable[Any]

_FILE_HEADINGS = ["file", *(heading_key(each) for some in SYNONYMS["file"] for each in some)]
_TYPES = {bool: (int, "True or False"), int: (Real, "a number")}
_TYPES |= {float: _TYPES[int]}


def refuse(name: str, accepted: str, value: object) -> NoReturn:
    raise FinenameError(f"`{name}` takes {accepted}, not a value of type {type(value).__name__}.")


def path_of(name: str, value: object) -> Path:
    if not isinstance(value, str | os.PathLike):
        refuse(name, "a path", value)
    return typed_path(value)


def plain_settings(asked: Mapping[str, Any]) -> dict[str, Any]:
    """With NumPy's numbers as Python's. This checks their types, and `Settings` their values."""
    asked = {name: v.item() if isinstance(v, np.generic) else v for name, v in asked.items()}
    for name, value in asked.items():
        declared = DECLARED[name]
        text = ((str, os.PathLike), "a path" if declared.option.is_path else "text")
        types, accepted = _TYPES.get(declared.type, text)
        if not (value is None or name == "names" or isinstance(value, types)):
            refuse(name, accepted, value)
    return asked


def folder_or_items(photos: Any) -> str | Sequence[object]:  # noqa: ANN401
    """A folder's location, or else the pictures. A lone one in memory makes a list of one."""
    if isinstance(photos, str | os.PathLike):
        return os.fspath(photos)
    if not _is_table(photos) and listed.is_in_memory(photos) and getattr(photos, "ndim", 0) < 4:
        return [photos]
    is_unordered = isinstance(photos, Mapping | set | frozenset)
    if _is_table(photos) or not isinstance(photos, Iterable) or is_unordered:
        refuse("photos", f"a folder, or a list of which each is {listed.ACCEPTED}", photos)
    # A dataset's column stays as it is, since it decodes only the image that is asked for.
    return photos if isinstance(photos, Sequence) else list(photos)


@contextmanager
def kept_with_run(
    items: str | Sequence[object], asked: Mapping[str, Any], out: Path, progress: Progress
) -> Iterator[tuple[str | ListedFiles, dict[str, Any]]]:
    """The photos and the settings, with what was only in memory written into the run's folder."""
    asked = plain_settings(asked)
    names = asked.get("names")
    if not isinstance(items, str) and not len(items):
        raise FinenameError("The list of photos is empty.")
    folder = items if isinstance(items, str) else listed.where_they_are(items)
    has_names = not (names is None or isinstance(names, str | os.PathLike))
    if folder is not None and not has_names:
        yield folder, asked
        return
    check_free(out, None)
    was_there = out.exists()
    try:
        asked = {**asked, "names": _kept_names(names, out) if has_names else names}
        yield _kept_images(items, out, progress) if folder is None else folder, asked
    finally:
        _clear_up(out, was_there=was_there)


def _kept_names(names: Any, out: Path) -> Path:  # noqa: ANN401
    if _is_table(names):
        header, rows = list(map(str, names.columns)), list(names.itertuples(index=False))
    elif isinstance(names, Iterable) and not isinstance(names, Mapping | bytes):
        names = sorted(names, key=str) if isinstance(names, Set) else list(names)
        for name in names:
            if not isinstance(name, str):
                refuse("names", "text for each name", name)
        header, rows = ["name", "aliases"], [(name, "") for name in names]
    else:
        refuse("names", "a checklist's path, a list of names or a DataFrame", names)
    with _table("names", header, rows) as table:
        read_checklist(table)
        text = table.read_bytes()
    path = out / FROM_PYTHON / f"names-{hashlib.sha256(text).hexdigest()[:16]}.txt"
    with replacing(path) as temporary:
        temporary.write_bytes(text)
    return path


def _kept_images(items: Sequence[object], out: Path, progress: Progress) -> ListedFiles:
    """Each list has a folder of its own, so that one which is refused replaces nothing."""
    (out / FROM_PYTHON).mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".", dir=out / FROM_PYTHON) as temporary:
        (new := Path(temporary, "images")).mkdir()
        with progress.task("Keeping the images with the run", len(items)) as advance:
            names, problems, digest = listed.write_pictures(items, new, advance)
        if len(problems) == len(names):
            raise FinenameError(f"No item of the list is a photo (0: {problems[names[0]]}).")
        folder = out / FROM_PYTHON / f"images-{digest[:16]}"
        folder.mkdir(exist_ok=True)
        for file in list(new.iterdir()):
            if not (folder / file.name).exists():
                file.replace(folder / file.name)
    return ListedFiles(folder, names, problems)


def _clear_up(out: Path, *, was_there: bool) -> None:
    """Only the images that the run now shows stay, and a refused call leaves no folder."""
    if not is_run(out):
        shutil.rmtree(out / FROM_PYTHON, ignore_errors=True)
        if not was_there:
            with suppress(OSError):
                out.rmdir()
        return
    with closing(Run(out, only_to_read=True)) as run:
        in_use = run.photo_folder
    for folder in (out / FROM_PYTHON).glob("images-*"):
        if in_use is None or not folder.resolve().is_relative_to(in_use):
            shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def label_file(
    name: str, labels: Truth | None, files: Sequence[str] | None, typed: Iterable[str | None] = ()
) -> Iterator[Path | None]:
    """`files` are those that positions stand for, if any, and `typed` the paths as given."""
    if labels is None or isinstance(labels, str | os.PathLike):
        yield None if labels is None else typed_path(labels)
        return
    by_path = {Path(path): file for path, file in zip(typed, files or (), strict=False) if path}

    def file_of(key: Any) -> str:  # noqa: ANN401
        if isinstance(key, str | os.PathLike):
            return by_path.get(Path(key), os.fspath(key))
        if _is_missing(key):
            return ""
        if not _is_key(key) or files is None:
            refuse(name, f"labels by file name{'' if files is None else ' or position'}", key)
        if not 0 <= int(key) < len(files):
            raise FinenameError(f"`{name}` has position {key}, of only {len(files):,} photos.")
        return files[int(key)]

    keys, header, rows = _keyed(name, labels)
    if keys is None:
        if files is None:
            raise FinenameError(f"`{name}` must say whose each label is: give them by file name.")
        # Photos given beside the labels were sorted with them, but a run's photos were not.
        index = getattr(labels, "index", None)
        if not (typed or getattr(index, "is_monotonic_increasing", True)):
            raise FinenameError(f"`{name}` has been reordered: give it with its `file` column.")
        if len(rows) != len(files):
            raise FinenameError(
                f"`{name}` has {len(rows):,} labels for {len(files):,} photos: give None for "
                "each photo that has none, or give the labels by position, in a dict."
            )
        keys = range(len(files))
    keyed = [(file_of(key), *row) for key, row in zip(keys, rows, strict=True)]
    with _table(name, ["file", *header], keyed) as table:
        yield table


def _keyed(name: str, labels: Any) -> tuple[Iterable[object] | None, list[str], list[Any]]:  # noqa: ANN401
    """Whose each row is, or None where they come in order, and the header and rows besides."""
    # A number in an index is no position once rows have been filtered or sorted.
    index = getattr(labels, "index", None)
    is_named = isinstance(index, Iterable) and any(isinstance(k, str | os.PathLike) for k in index)
    keys = index if is_named else None
    if _is_table(labels):
        columns = {heading_key(str(each)): each for each in labels.columns}
        of_files = [columns[each] for each in _FILE_HEADINGS if each in columns]
        for column in of_files:
            if len(filled := labels[column].dropna()) and all(map(_is_key, filled)):
                keys = labels[column]
                break
        rest = labels.drop(columns=of_files)
        return keys, list(map(str, rest.columns)), list(rest.itertuples(index=False))
    if isinstance(labels, Mapping):
        keys, labels = list(labels), labels.values()
    elif not isinstance(labels, Iterable) or isinstance(labels, bytes | Set):
        refuse(name, "a table's path, a dict, a list or a DataFrame", labels)
    values = labels.tolist() if hasattr(labels, "tolist") else list(labels)
    for value in values:
        if not (isinstance(value, str | Real) or _is_missing(value)):
            refuse(name, "text, a number or None for each label", value)
        if isinstance(value, Real) and value == -1:  # To scikit-learn, that is no label.
            raise FinenameError(f'`{name}` has -1: give None for no label, or "-1" for a class.')
    return keys, ["label"], [(value,) for value in values]


@contextmanager
def _table(name: str, header: Sequence[str], rows: Iterable[Iterable[object]]) -> Iterator[Path]:
    """A file for the readers of tables, whose errors then name the argument in its place."""
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows([header, *(map(_cell, r) for r in rows)])
    with TemporaryDirectory() as folder:
        path = Path(folder, f"{name}.csv")
        path.write_bytes(text.getvalue().encode(errors="replace"))
        try:
            yield path
        except FinenameError as error:
            if path.name not in str(error):
                raise
            message = str(error).replace(str(path), path.name).replace(path.name, f"`{name}`")
            raise FinenameError(message) from None


def _cell(value: object) -> str:
    if isinstance(value, tuple | list):
        return "; ".join(map(str, value))
    if isinstance(value, float) and value.is_integer():  # A column of codes that has gaps.
        return str(int(value))
    return "" if _is_missing(value) else str(value)


def _is_key(value: object) -> bool:
    """A file or a position. pandas makes decimals of a column that has gaps."""
    is_whole = isinstance(value, float) and value.is_integer()
    return is_whole or isinstance(value, str | os.PathLike | Integral)


def _is_missing(value: object) -> bool:
    return not isinstance(value, str) and str(value) in ("None", "nan", "<NA>", "NaT")


def _is_table(value: object) -> bool:
    return hasattr(value, "itertuples")
