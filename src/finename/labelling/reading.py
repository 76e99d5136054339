"""One photo file to its record and the encoders' inputs, with a single decode."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from finename.models.encoder import Encoder
from finename.photos.loader import PhotoError, open_photo
from finename.photos.scan import FoundFile
from finename.run.files import FileRecord

# No file has this time, so a record that holds it is read again by the next run.
_TRY_AGAIN = -1


def read_file(
    path: Path, file: FoundFile, encoders: Sequence[Encoder], wanted: Callable[[str], bool]
) -> tuple[FileRecord, list[Any] | None]:
    """The inputs are None for a failure, and where the photo's content is not `wanted`."""
    if file.problem:
        return FileRecord(file.path, file.size, file.mtime_ns, failure=file.problem), None
    try:
        photo = open_photo(path)
        record = FileRecord(
            *(file.path, file.size, file.mtime_ns, None, None),
            *(photo.digest, photo.orientation, photo.width, photo.height, photo.truncated),
            *(photo.taken_at, photo.latitude, photo.longitude, photo.camera),
        )
        if not wanted(record.content):
            return record, None
        # Each encoder gets the size that it would alone, or its cache would mix two recipes.
        pixels = {side: photo.pixels(side) for side in {encoder.min_side for encoder in encoders}}
    except PhotoError as error:
        # A permission or a network drive can be put right without changing the file.
        passing = isinstance(error.__cause__, OSError) and error.__cause__.errno
        mtime_ns = _TRY_AGAIN if passing else file.mtime_ns
        return FileRecord(file.path, file.size, mtime_ns, failure=str(error)), None
    return record, [encoder.prepare(pixels[encoder.min_side]) for encoder in encoders]
