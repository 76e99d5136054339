"""One photo file to its record and the encoders' inputs, with a single decode."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import filterfalse, islice
from math import ceil, log2
from types import MappingProxyType
from typing import Any, NamedTuple

from PIL import Image

from finename.models.encoders.encoder import Encoder
from finename.photos.boxes import Box
from finename.photos.folder import Folder
from finename.photos.loader import Photo, PhotoError
from finename.photos.scan import FoundFile, is_video
from finename.run.files import FileRecord
from finename.run.subjects import Subject, content_of
from finename.threads import in_threads

# No file has this time, so a record that holds it is read again by the next run.
_TRY_AGAIN = -1
_MOST_BOXES_IN_A_BATCHED_PHOTO = 8

# By path, the subjects to embed of the files that have any but their whole frame.
SubjectsByFile = Mapping[str, Sequence[Subject]]
NO_SUBJECTS: SubjectsByFile = MappingProxyType({})


class Reading(NamedTuple):
    record: FileRecord
    # By content, of each subject or each sampled frame of a whole video: an input for each
    # encoder, and the pixels to show. Neither is there where the file was not decoded.
    inputs: Mapping[str, list[Any]] = MappingProxyType({})
    pixels: Mapping[str, Image.Image] = MappingProxyType({})


def failed_for_now(record: FileRecord) -> bool:
    """Whether the fault may lie with the way to the file, and not with the file."""
    return record.mtime_ns == _TRY_AGAIN


def read_file(
    folder: Folder,
    file: FoundFile,
    encoders: Sequence[Encoder],
    wanted: Callable[[str], bool],
    subjects: Sequence[Subject] = (),
) -> Reading:
    """The photo is decoded only if any content is `wanted`: that of its `subjects`, or its own."""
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
            serial=photo.serial,
            sequence=photo.sequence,
        )
        boxes = _boxes_by_frame(record, subjects)
        views = [(record._replace(frame=time), box) for time in boxes for box in boxes[time]]
        if not any(wanted(content_of(*view)) for view in views):
            return Reading(record)
        inputs, shown = {}, {}
        for time, still in zip(_times(record), photo.stills(), strict=True):
            decoded = cache(still.pixels)
            for box in boxes.get(time, ()):
                # Each encoder gets the size that it would alone, or its cache would mix recipes.
                sides = {each.min_side for each in encoders}
                pixels = {side: _view(still, decoded, box, side) for side in sides}
                content = content_of(record._replace(frame=time), box)
                inputs[content] = [each.prepare(pixels[each.min_side]) for each in encoders]
                if box or time == record.frame:
                    shown[content] = pixels[encoders[0].min_side]
    except PhotoError as error:
        # A permission or a network drive can be put right without changing the file.
        may_pass = isinstance(error.__cause__, OSError) and error.__cause__.errno
        mtime_ns = _TRY_AGAIN if may_pass else file.mtime_ns
        return Reading(FileRecord(file.path, file.size, mtime_ns, failure=str(error)))
    return Reading(record, inputs, shown)


def record_of(folder: Folder, file: FoundFile) -> FileRecord:
    """Without decoding it."""
    return read_file(folder, file, [], lambda content: False).record


def in_batches(
    read: Callable[[FoundFile], Reading],
    files: Sequence[FoundFile],
    size: int,
    subjects: SubjectsByFile,
) -> Iterator[list[Reading]]:
    """The photos `size` at a time, and then singly the files that are a batch in themselves."""

    def is_batch(file: FoundFile) -> bool:
        is_crowded = len(subjects.get(file.path, ())) > _MOST_BOXES_IN_A_BATCHED_PHOTO
        return is_crowded or is_video(file.path)

    light, heavy = list(filterfalse(is_batch, files)), list(filter(is_batch, files))
    for some, at_once in ((light, size), (heavy, 1)):
        readings = in_threads(read, some, ahead=2 * at_once)
        while batch := list(islice(readings, at_once)):
            yield batch


def pixels_of(folder: Folder, subject: Subject, min_side: int | None = None) -> Image.Image:
    """As the encoders see it: a box with its surroundings, or the frame. Raises `PhotoError`."""
    return view_of(folder.open(subject.photo.path).at(subject.photo.frame), subject.box, min_side)


def view_of(photo: Photo, box: Box | None, min_side: int | None) -> Image.Image:
    return _view(photo, photo.pixels, box, min_side)


def _view(
    photo: Photo, decoded: Callable[[int | None], Image.Image], box: Box | None, side: int | None
) -> Image.Image:
    if box is None:
        return decoded(side)
    shown = box.with_surroundings((photo.width, photo.height))
    share = min(shown.width * photo.width, shown.height * photo.height) / min(
        photo.width, photo.height
    )
    # In powers of two, so that the boxes of a frame share a few decodings.
    return shown.cut_from(decoded(side and side * 2 ** ceil(-log2(min(share, 1)))))


def _times(record: FileRecord) -> list[int | None]:
    return [*record.frame_times] or [None]


def _boxes_by_frame(
    record: FileRecord, subjects: Sequence[Subject]
) -> dict[int | None, list[Box | None]]:
    """None is the whole frame, and the time of a photo. A file that has changed is taken whole."""
    if not subjects or subjects[0].photo.digest != record.digest:
        return {time: [None] for time in _times(record)}
    boxes: dict[int | None, list[Box | None]] = {}
    for each in subjects:
        boxes.setdefault(each.photo.frame, []).append(each.box)
    return boxes
