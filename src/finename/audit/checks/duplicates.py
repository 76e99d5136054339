"""Photos that are the same picture, and what that does to a dataset's splits and labels."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image

from finename.arrays import Floats, Ints, unit
from finename.audit.audited import Audited
from finename.audit.findings import Block, Gallery, Section, Severity, Shown, Strip, Worry
from finename.audit.pixel_sample import affordable, measured
from finename.datasets.labelled import LabelledPhoto
from finename.methods.diagnostics.duplicates import (
    MAYBE_SAME_PICTURE,
    SAME_PICTURE,
    joined,
    likeness_of,
    near_pairs,
)
from finename.plurals import counted

_SAME_LAYOUT = 0.86
_LAYOUT_SIDE = 16
# In `looks`, from which all that the photos have in common is gone.
_WORTH_COMPARING = 0.5

_FLATTERS = "in more than one split, which flatters a model that is trained on one of them."
_FAULTS = (
    (Severity.SERIOUS, "picture is", "pictures are", _FLATTERS),
    (Severity.SERIOUS, "lesion or observation is", "lesions or observations are", _FLATTERS),
    (Severity.WARNING, "picture is", "pictures are", "in the truth twice, with different labels."),
)


class Duplicates(NamedTuple):
    # The files of each, the largest first. A RAW file and its JPEG are no duplicates.
    groups: list[list[str]]
    # The likely pairs whose pixels there was no time to read.
    unread: int


def find_duplicates(audited: Audited) -> Duplicates:
    numbers: Ints = np.arange(len(audited.files))
    unread = 0
    if audited.vectors is not None and audited.looks is not None:
        pairs = near_pairs(audited.looks, _WORTH_COMPARING)
        likeness = likeness_of(pairs, audited.vectors)
        order = np.argsort(-likeness, kind="stable")
        pairs, is_sure = pairs[order], likeness[order] >= SAME_PICTURE
        doubtful = pairs[(likeness[order] >= MAYBE_SAME_PICTURE) & ~is_sure]
        read = doubtful[: affordable(audited) // 2]
        unread = len(doubtful) - len(read)
        numbers = joined(numbers, *np.vstack([pairs[is_sure], *_same_layout(audited, read)]).T)
    twins = {file.path for file in audited.photos.files if file.twin_of} if audited.photos else ()
    groups = defaultdict(list)
    for file, row in sorted(audited.row_of.items()):
        if file not in twins:
            groups[numbers[row]].append(file)
    several = [files for files in groups.values() if len(files) > 1]
    return Duplicates(sorted(several, key=len, reverse=True), unread)


def _same_layout(audited: Audited, pairs: Ints) -> list[list[int]]:
    """The pairs whose light and dark lie in the same places."""
    layouts = measured(
        audited, np.unique(pairs), _layout, 4 * _LAYOUT_SIDE, "Comparing likely copies"
    )
    return [
        [one, other]
        for one, other in pairs.tolist()
        if one in layouts and other in layouts and layouts[one] @ layouts[other] >= _SAME_LAYOUT
    ]


def _layout(pixels: Image.Image) -> Floats:
    small = pixels.convert("L").resize((_LAYOUT_SIDE, _LAYOUT_SIDE), Image.Resampling.BILINEAR)
    grey = np.asarray(small, dtype=np.float32).ravel()
    return unit(grey - grey.mean())


def near_duplicates(audited: Audited, found: Duplicates) -> Section:
    worries, text = [], "No two photos are the same picture."
    if spare := sum(map(len, found.groups)) - len(found.groups):
        text = (
            f"{counted(spare, 'file is', 'files are')} nearly or exactly the same picture as "
            f"another, in {counted(len(found.groups), 'group')}."
        )
        is_many = spare > len(audited.files) / 20
        worries.append(Worry(Severity.WARNING if is_many else Severity.NOTE, text))
    if found.unread:
        text += f" Another {counted(found.unread, 'pair')}, less alike, went unchecked for time."
    gallery = _gallery(audited, found.groups, lambda file: "")
    numbers = {audited.row_of[f]: n for n, files in enumerate(found.groups, 1) for f in files}
    figures = {"groups": found.groups, "unchecked_pairs": found.unread}
    columns = {"duplicate_group": numbers}
    return Section("near_duplicates", "Near-duplicates", figures, worries, [text, gallery], columns)


def leaks(audited: Audited, photos: Sequence[LabelledPhoto], found: Duplicates) -> Section:
    by_file = {photo.file: photo for photo in photos}
    observations = defaultdict(list)
    for photo in photos:
        if photo.group:
            observations[photo.group].append(photo.file)

    def mixed(groups: Iterable[list[str]], trait: str) -> list[list[str]]:
        """The groups in which `trait` differs, each with a file of every value first."""
        kept = []
        for files in groups:
            one_each = {getattr(by_file[f], trait): f for f in files if f in by_file}
            if len(one_each.keys() - {None}) > 1:
                kept.append(list(dict.fromkeys([*one_each.values(), *filter(by_file.get, files)])))
        return kept

    figures = {
        "across_splits": mixed(found.groups, "split"),
        "groups_across_splits": mixed(observations.values(), "split"),
        "across_labels": mixed(found.groups, "label"),
    }
    worries: list[Worry] = []
    shown: list[Block] = []
    for groups, (severity, one, many, fault) in zip(figures.values(), _FAULTS, strict=True):
        if groups:
            worries.append(Worry(severity, text := f"{counted(len(groups), one, many)} {fault}"))
            gallery = _gallery(audited, groups, lambda file: _caption(by_file[file]))
            shown += [text, gallery]
    if audited.photos is None:
        shown.append("Duplicates cannot be found without the photos: give --photos.")
    elif not any(photo.split for photo in photos):
        shown.append("The truth has no splits, so nothing can leak across them.")
    elif not figures["across_splits"]:
        shown.append("No picture was found in two splits.")
    return Section("leaks", "Leaks across splits", figures, worries, shown)


def _caption(photo: LabelledPhoto) -> str:
    return f"{photo.split}: {photo.label}" if photo.split else photo.label


def _gallery(audited: Audited, groups: list[list[str]], caption: Callable[[str], str]) -> Gallery:
    strips = [
        Strip(
            counted(len(files), "file"),
            [Shown(audited.row_of[file], caption(file), file=file) for file in files],
        )
        for files in groups
    ]
    return Gallery("", strips)
