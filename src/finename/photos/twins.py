"""Whether two files that are named as twins hold one shot."""

import posixpath
import re
import struct
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np
from PIL import Image

from finename.photos.errors import PhotoError
from finename.photos.folder import Folder
from finename.photos.loader import reads_video
from finename.photos.metadata import Metadata, read_header_metadata
from finename.photos.scan import FoundFile
from finename.photos.times import may_be_one_moment, read_time
from finename.photos.twin_names import HEIF, OTHER, RAW, FileName, file_name, may_be_twins

# A Live Photo has three seconds of video. A longer one is a video in its own right.
_MOST_LIVE_PHOTO_SECONDS, _MOST_LIVE_PHOTO_BYTES = 4.5, 10_000_000
_PHONE = re.compile(r"apple|google|samsung|huawei|honor|vivo|oppo|oneplus|xiaomi", re.I)
_RAW_HEADER_BYTES = 2**20
_THUMBNAIL_SIDE = 16
_LEAST_LIKENESS = 0.9


class Glance(NamedTuple):
    """What a file says of its shot."""

    name: FileName
    metadata: Metadata


def glance_at(folder: Folder, file: FoundFile) -> Glance | None:
    """Reads as little as will do. None for a file that cannot be another's twin."""
    name = file_name(file.path)
    if file.problem or (name.is_video and file.size > _MOST_LIVE_PHOTO_BYTES):
        return None
    with suppress(PhotoError):
        if name.kind == RAW:
            header = read_header_metadata(folder.read(file.path, min(file.size, _RAW_HEADER_BYTES)))
            if header and header.taken_at:
                return Glance(name, header)
        if name.is_video and not reads_video():
            said, seconds = _movie_header(folder.read(file.path))
        else:
            photo = folder.open(file.path)
            said = Metadata(
                1, photo.taken_at, photo.latitude, photo.longitude, photo.camera, photo.serial
            )
            seconds = max(photo.frames, default=0) / 1000
        return Glance(name, said) if seconds <= _MOST_LIVE_PHOTO_SECONDS else None
    return None


def twin_among(folder: Folder, file: Glance, others: Sequence[Glance]) -> str | None:
    """The path of the first of `others` that holds the same shot."""
    return next((each.name.path for each in others if _is_one_shot(folder, file, each)), None)


def _is_one_shot(folder: Folder, one: Glance, other: Glance) -> bool:
    first, second = sorted((one, other), key=lambda each: each.name)
    if not may_be_twins(first.name, second.name) or _are_two_cameras(one.metadata, other.metadata):
        return False
    if second.name.is_video and not _may_be_live_photo(first, second.name):
        return False
    if one.metadata.taken_at and other.metadata.taken_at:
        return may_be_one_moment(one.metadata.taken_at, other.metadata.taken_at)
    # An export may have lost its time. But in a data set, a.png is often the mask of a.jpg.
    is_beside = posixpath.dirname(one.name.path) == posixpath.dirname(other.name.path)
    is_telling = second.name.is_edit or OTHER not in (one.name.kind, other.name.kind)
    return is_beside and is_telling and _look_alike(folder, one.name.path, other.name.path)


def _are_two_cameras(one: Metadata, other: Metadata) -> bool:
    """One of a camera's files may name its maker, and the other only its model."""
    if one.serial and other.serial and one.serial.lstrip("0") != other.serial.lstrip("0"):
        return True
    first, second = (re.sub(r"[\W_]", "", each.camera or "").casefold() for each in (one, other))
    return not (first.endswith(second) or second.endswith(first))


def _may_be_live_photo(still: Glance, video: FileName) -> bool:
    """An MP4 beside a JPEG is often a camera trap's clip, which shows what the still missed."""
    extension = posixpath.splitext(video.path)[1].lower()
    is_phones = still.name.kind == HEIF or bool(_PHONE.match(still.metadata.camera or ""))
    return extension == ".mov" or (extension == ".mp4" and is_phones)


def _look_alike(folder: Folder, *paths: str) -> bool:
    size = (_THUMBNAIL_SIDE, _THUMBNAIL_SIDE)
    try:
        pictures = [folder.open(path).pixels(_THUMBNAIL_SIDE) for path in paths]
    except PhotoError:
        return False
    greys = np.array([p.convert("L").resize(size, Image.Resampling.BOX) for p in pictures], float)
    one, other = (each.ravel() - each.mean() for each in greys)
    return bool(one @ other > _LEAST_LIKENESS * np.linalg.norm(one) * np.linalg.norm(other))


def _movie_header(data: bytes) -> tuple[Metadata, float]:
    """With its seconds, so that a Live Photo is known without the video extra."""
    if not (box := re.search(rb"mvhd\0{4}(.{16})", data, re.S)):
        raise PhotoError("not a QuickTime video")
    made, _, ticks_a_second, ticks = struct.unpack(">4I", box[1])
    time = read_time(f"{(datetime(1904, 1, 1) + timedelta(seconds=made)).isoformat()}Z")
    return Metadata(taken_at=time), ticks / max(ticks_a_second, 1)
