"""What the layouts share that list their photos in files of annotations."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath

from finename.datasets.labelled import LabelledPhoto, LabelledSet
from finename.datasets.notes import left_out
from finename.errors import FinenameError
from finename.tables.text import read_lines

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


def _is_inside(root: Path, file: str) -> bool:
    # A list may come from a stranger, and its photos may be sent to an endpoint.
    path = PureWindowsPath(file)  # It splits at either slash, and knows drives.
    return not path.anchor and ".." not in path.parts and (root / file).is_file()
