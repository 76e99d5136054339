"""Where an export may write."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from finename.errors import FinenameError
from finename.failures import check_writable
from finename.labelling.opened import OpenRun
from finename.photos.formats import PHOTO_EXTENSIONS, VIDEO_EXTENSIONS
from finename.photos.libraries import is_in_library
from finename.run.folder import can_change, is_kept_by_run

_NEVER_REPLACED = PHOTO_EXTENSIONS | VIDEO_EXTENSIONS | {".xmp", ".sqlite", ".safetensors"}


def check_place(opened: OpenRun, output: Path) -> None:
    """Refuse a place among the photos, or among the run's own files."""
    target, run = output.resolve(), opened.run.folder.resolve()
    photos = opened.photos.folder.local_path
    if is_in_library(target):
        raise FinenameError(f"{output} is in a photo manager's library: choose another --output.")
    if target.is_relative_to(run):
        if target == run or is_kept_by_run(target.relative_to(run).parts[0]):
            raise FinenameError(f"{output} belongs to the run: give --output another name.")
        # A run that lies among the photos is hidden from them, with all that it holds.
        if photos and run.is_relative_to(photos):
            photos = None
    if photos and target.is_relative_to(photos):
        raise FinenameError(f"{output} is among the photos: give --output a place outside them.")
    check_writable(output, "--output")


def check_files(opened: OpenRun, paths: Sequence[Path], *, overwrite: bool) -> None:
    """A file that is there must be just as an export of this run left it."""
    for path in paths:
        if path.is_dir():
            raise FinenameError(f"{path} is a folder: give --output the name of a file.")
        check_place(opened, path)
        if not path.is_file() or not path.stat().st_size:
            continue
        if path.suffix.lower() in _NEVER_REPLACED:
            raise FinenameError(f"The export would replace {path}: give --output another name.")
        if not overwrite and not opened.run.exports.has_written(_checksum(path)):
            raise FinenameError(
                f"{path} is not an untouched export of this run: give --output another name, or "
                "add --overwrite."
            )


@contextmanager
def remembering(opened: OpenRun, paths: Sequence[Path]) -> Iterator[None]:
    """Notes what the block writes, so that the next export may replace it."""
    yield
    for path in paths:
        if path.is_file() and can_change(opened.run.folder):
            opened.run.exports.add_written(_checksum(path))


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
