"""Reads the files in which layouts list their photos: plain lists, tables and PASCAL VOC's XML."""

import csv
import posixpath
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from xml.etree import ElementTree

from finename.datasets.labelled import Box, LabelledPhoto, LabelledSet, left_out
from finename.errors import FinenameError
from finename.photos.scan import scan
from finename.tables.numbers import number
from finename.tables.reader import read_table
from finename.tables.text import MAX_TABLE_BYTES, read_lines

ByLabel = Mapping[str, tuple[str, ...]]


@contextmanager
def parsing(path: Path) -> Iterator[None]:
    """Blame whatever goes wrong in the block on the file that it reads."""
    if not path.is_file():
        raise FinenameError(f"{path} is missing; it comes with the dataset.")
    try:
        yield
    except (FinenameError, PermissionError):
        raise
    except Exception as error:  # SciPy alone raises five kinds for a damaged file.
        raise FinenameError(f"{path} is damaged or was changed; download it again.") from error


@contextmanager
def listed_in(path: Path, fields: int) -> Iterator[Iterator[list[str]]]:
    """The lines of a space-separated list, for `parsing`. Only the last field may hold spaces."""
    with parsing(path):
        yield (line.strip().split(maxsplit=fields - 1) for line in read_lines(path) if line.strip())


def values_by_id(path: Path) -> dict[str, str]:
    """Read lines such as "0056978 Boeing 707". An id is text, so that it keeps its zeros."""
    with listed_in(path, 2) as lines:
        return dict(lines)


def on_disk(
    root: Path,
    layout: str,
    listed: Sequence[LabelledPhoto],
    *,
    aliases: ByLabel | None = None,
    lineages: ByLabel | None = None,
    notes: Sequence[str] = (),
) -> LabelledSet:
    """The listed photos that are there. People often keep only a part of a large dataset."""
    missing = {photo.file for photo in listed if not _is_inside(root, photo.file)}
    photos = {photo.file: photo for photo in listed if photo.file not in missing}
    if not photos:
        example = f", such as {min(missing)}" if missing else ""
        raise FinenameError(f"{root} has none of the photos that {layout} lists{example}.")
    labels = sorted({photo.label for photo in photos.values()})

    def of_those(names: ByLabel) -> ByLabel:
        return {label: names[label] for label in labels if names.get(label)}

    return LabelledSet(
        root,
        layout,
        [photos[file] for file in sorted(photos)],
        of_those(aliases or {}),
        [*notes, *left_out("listed photos that are missing", sorted(missing))],
        lineages=of_those(lineages or {}),
    )


def read_rows(
    path: Path, filled: Sequence[str], present: Sequence[str], optional: Sequence[str]
) -> Iterator[Mapping[str, str]]:
    """The columns that every row has `filled`, that must be `present`, and that are `optional`."""
    required = [*filled, *present]
    with parsing(path):
        if path.stat().st_size <= MAX_TABLE_BYTES:
            yield from (
                row.cells for row in read_table(path, required, optional, may_be_blank=present)
            )
            return
        # Gigabytes do not fit in memory, but nor can a spreadsheet have changed their form.
        with path.open(encoding="utf-8-sig", newline="") as file:
            for row in csv.DictReader(file, delimiter="\t" if path.suffix == ".tsv" else ","):
                cells = {column: row[column].strip() for column in required}
                yield {column: row.get(column, "").strip() for column in optional} | cells


def whole_number(cell: str) -> str:
    """Without the ".0" that pandas adds in a column that has gaps."""
    return cell if (value := number(cell)) is None else f"{value:.0f}"


def photo_finder(root: Path) -> Callable[[str], str]:
    """Gives a photo's path from its name, whatever its folder, extension and letter case.

    Mirrors and smaller editions of these datasets differ in all three. A name that is not found
    is given back as it is.
    """
    found: dict[str, str] = {}
    for file in scan(root):
        if not file.problem:
            found.setdefault(_stem(file.path), file.path)
    return lambda name: found.get(_stem(name), name)


def read_box(path: Path) -> Box | None:
    """The box round all of a photo's objects, or None for a photo with no such file."""
    if not path.is_file():
        return None
    with parsing(path):
        boxes = ElementTree.parse(path).findall("object/bndbox")

        def edges(tag: str) -> list[float]:
            return [float(box.findtext(tag, "")) for box in boxes]

        if not boxes:
            return None
        return Box(min(edges("xmin")), min(edges("ymin")), max(edges("xmax")), max(edges("ymax")))


def _is_inside(root: Path, file: str) -> bool:
    # A list may come from a stranger, and its photos may be sent to an endpoint.
    path = PureWindowsPath(file)  # It splits at either slash, and knows drives.
    return not path.anchor and ".." not in path.parts and (root / file).is_file()


def _stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path.replace("\\", "/")))[0].casefold()
