"""One photo file to its record and the encoders' inputs, with a single decode."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from types import MappingProxyType
from typing import Any, NamedTuple

from PIL import Image

from finename.models.encoder import Encoder
from finename.photos.folder import Folder
from finename.photos.loader import PhotoError
from finename.photos.scan import FoundFile, is_video
from finename.run.files import FileRecord
from finename.threads import in_threads

# No file has this time, so a record that holds it is read again by the next run.
_TRY_AGAIN = -1


class Reading(NamedTuple):
    record: FileRecord
    # By content, of a photo or of each sampled frame of a video: an input for each encoder. Then
    # the pixels of the record's own content. Neither is there where the file was not decoded.
    inputs: Mapping[str, list[Any]] = MappingProxyType({})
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
            frames=" ".join(map(str, photo.frames)) or None,
            frame=photo.frames[len(photo.frames) // 2] if photo.frames else None,
        )
        if not any(map(wanted, record.contents)):
            return Reading(record)
        inputs, shown = {}, None
        for content, still in zip(record.contents, photo.stills(), strict=True):
            # Each encoder gets the size that it would alone, or its cache would mix two recipes.
            pixels = {side: still.pixels(side) for side in {each.min_side for each in encoders}}
            inputs[content] = [encoder.prepare(pixels[encoder.min_side]) for encoder in encoders]
            if content == record.content:
                shown = pixels[encoders[0].min_side]
    except PhotoError as error:
        # A permission or a network drive can be put right without changing the file.
        may_pass = isinstance(error.__cause__, OSError) and error.__cause__.errno
        mtime_ns = _TRY_AGAIN if may_pass else file.mtime_ns
        return Reading(FileRecord(file.path, file.size, mtime_ns, failure=str(error)))
    return Reading(record, inputs, shown)


def in_batches(
    read: Callable[[FoundFile], Reading], files: Sequence[FoundFile], size: int
) -> Iterator[list[Reading]]:
    """The photos `size` at a time, and then the videos singly, since each is a batch of frames."""
    photos = [file for file in files if not is_video(file.path)]
    videos = [file for file in files if is_video(file.path)]
    for some, at_once in ((photos, size), (videos, 1)):
        readings = in_threads(read, some, ahead=2 * at_once)
        while batch := list(islice(readings, at_once)):
            yield batch


def pixels_of(folder: Folder, record: FileRecord, min_side: int | None = None) -> Image.Image:
    """Of a photo, or of the frame that stands for a video. Raises `PhotoError`."""
    return folder.open(record.path).at(record.frame).pixels(min_side)
