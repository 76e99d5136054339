"""One photo file to its record and the encoders' inputs, with a single decode."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from PIL import Image

from finename.models.encoder import Encoder
from finename.photos.folder import Folder
from finename.photos.loader import PhotoError
from finename.photos.scan import FoundFile
from finename.run.files import FileRecord

# No file has this time, so a record that holds it is read again by the next run.
_TRY_AGAIN = -1


class Reading(NamedTuple):
    record: FileRecord
    # One for each encoder, and the pixels that they were made from. None where not decoded.
    inputs: list[Any] | None = None
    pixels: Image.Image | None = None


def failed_for_now(record: FileRecord) -> bool:
    """Whether the fault may lie with the way to the file, and not with the file."""
    return record.mtime_ns == _TRY_AGAIN


def read_file(
    folder: Folder, file: FoundFile, encoders: Sequence[Encoder], wanted: Callable[[str], bool]
) -> Reading:
    """The photo is decoded only if its content is `wanted`."""
    if file.problem:
        return Reading(FileRecord(file.path, file.size, _TRY_AGAIN, failure=file.problem))
    try:
        photo = folder.open(file.path)
        record = FileRecord(
            file.path,
            file.size,
            file.mtime_ns,
            digest=photo.digest,
            orientation=photo.orientation,
            width=photo.width,
            height=photo.height,
            truncated=photo.truncated,
            taken_at=photo.taken_at,
            latitude=photo.latitude,
            longitude=photo.longitude,
            camera=photo.camera,
        )
        if not wanted(record.content):
            return Reading(record)
        # Each encoder gets the size that it would alone, or its cache would mix two recipes.
        pixels = {side: photo.pixels(side) for side in {encoder.min_side for encoder in encoders}}
    except PhotoError as error:
        # A permission or a network drive can be put right without changing the file.
        may_pass = isinstance(error.__cause__, OSError) and error.__cause__.errno
        mtime_ns = _TRY_AGAIN if may_pass else file.mtime_ns
        return Reading(FileRecord(file.path, file.size, mtime_ns, failure=str(error)))
    inputs = [encoder.prepare(pixels[encoder.min_side]) for encoder in encoders]
    return Reading(record, inputs, pixels[encoders[0].min_side])
