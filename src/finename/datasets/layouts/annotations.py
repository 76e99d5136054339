"""What the layouts share that list their photos in files of annotations."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from finename.datasets.labelled import LabelledPhoto, LabelledSet
from finename.datasets.notes import left_out
from finename.errors import FinenameError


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


def on_disk(root: Path, layout: str, listed: Sequence[LabelledPhoto]) -> LabelledSet:
    """The listed photos that are there. People often keep only a part of a large dataset."""
    missing = {photo.file for photo in listed if not _is_inside(root, photo.file)}
    photos = {photo.file: photo for photo in listed if photo.file not in missing}
    if not photos:
        example = f", such as {min(missing)}" if missing else ""
        raise FinenameError(f"{root} has none of the photos that {layout} lists{example}.")
    notes = left_out("listed photos that are missing", sorted(missing))
    return LabelledSet(root, layout, [photos[file] for file in sorted(photos)], notes=notes)


def _is_inside(root: Path, file: str) -> bool:
    # A list may come from a stranger, and its photos may be sent to an endpoint.
    return ".." not in file.replace("\\", "/").split("/") and (root / file).is_file()
