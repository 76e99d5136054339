"""Decides, for each station or folder, whether its subjects must be looked for."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from finename.arrays import Floats, Mask
from finename.context.stations import station_of
from finename.methods.context.sequences import CLEAR
from finename.photos.folder import Folder
from finename.run.files import FileRecord
from finename.subjects.motion import is_fixed
from finename.subjects.search import Finder, Finding

_SAMPLE, _DETECTED_FIRST, _DETECTED = 16, 4, 7
# Smaller folders are judged together. Else a sample of each would be most of their photos, and
# folders that are classes would be treated differently by class.
_JUDGED_ALONE = 200
# The share of a sample that looks like empty ground, from which it is taken for lone trap frames.
_MANY_LOOK_EMPTY = 0.5
# The share of the frame from which a subject is plain in the whole frame's vector.
_LARGE = 0.25
_MANY = 3


class Group(NamedTuple):
    """Photos that are all searched, or all labelled whole."""

    photos: Sequence[FileRecord]
    is_fixed: bool


# For some whole frames: how clearly each shows a kind, and whether it looks like an empty one.
Glance = Callable[[Sequence[FileRecord]], tuple[Floats, Mask]]


def groups_of(folder: Folder, photos: Sequence[FileRecord], new: set[str | None]) -> list[Group]:
    """Those that hold any photo whose digest is in `new`."""
    by_camera: Mapping[tuple[str, str], list[FileRecord]] = defaultdict(list)
    for photo in photos:
        by_camera[station_of(photo), photo.camera or ""].append(photo)
    groups, rest = [], []
    for own in by_camera.values():
        if any(photo.digest in new for photo in own):
            stays_put = is_fixed(folder, own)
            if stays_put or len(own) >= _JUDGED_ALONE:
                groups.append(Group(own, stays_put))
            else:
                rest += own
    rest.sort(key=lambda photo: photo.digest or "")
    return [*groups, Group(rest, is_fixed=False)] if rest else groups


def needs_search(group: Group, glance: Glance, detection: Finder) -> bool:
    """Photos are in order of content, so the first are a fair sample."""
    sample = group.photos[:_SAMPLE]
    clarity, look_empty = glance(sample)
    if not len(clarity):
        return False
    # A product on a turntable stays put too, and fills its frame.
    if (group.is_fixed and np.median(clarity) < CLEAR) or look_empty.mean() >= _MANY_LOOK_EMPTY:
        return True
    findings = [finding for _, finding in detection.find(sample[:_DETECTED_FIRST])]
    if are_close_ups(findings) or not any(each.found for each in findings):
        return False
    findings += [finding for _, finding in detection.find(sample[_DETECTED_FIRST:_DETECTED])]
    return are_small_or_many(findings)


def are_small_or_many(findings: Sequence[Finding]) -> bool:
    """Whether a sample of four or more frames is of animals that need boxes of their own.

    People and vehicles are mostly passers-by, and one frame may be a stray, so neither counts.
    """
    areas = [[f.box.area for f in each.found if f.category == "animal"] for each in findings]
    needy = [own for own in areas if len(own) >= _MANY or 0 < max(own, default=0) < _LARGE]
    # A lone box counts half, since a spot on a leaf can pass for an insect.
    count = sum(1 if len(own) > 1 else 0.5 for own in needy)
    return count >= max(1.5, len(findings) / 4) and not are_close_ups(findings)


def are_close_ups(findings: Sequence[Finding]) -> bool:
    """Whether most frames of a sample have one large subject, and few others or none."""
    areas = [[found.box.area for found in each.found] for each in findings]
    close = sum(len(own) < _MANY and max(own, default=0) >= _LARGE for own in areas)
    return close > len(findings) / 2
