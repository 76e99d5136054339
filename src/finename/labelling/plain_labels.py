"""The labels that rest on what a finder saw: an empty frame, a person, a vehicle, "animal"."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from finename.arrays import Ints, Mask
from finename.labelling.class_ids import ClassIds
from finename.methods.verdicts import Verdicts
from finename.naming.candidate import PLAIN
from finename.run.classes import ANIMAL, EMPTY, PERSON, VEHICLE, PhotoClass
from finename.run.subjects import Subject
from finename.subjects.tracks import Tracks

# Below `ok`, for a label that nothing backs up.
DOUBTED = 0.5
_BACKED_UP = 0.75


def plain_classes(subjects: Sequence[Subject], ids: ClassIds) -> list[PhotoClass]:
    """Those that a classifier of `subjects` needs besides its kinds."""
    if all(each.outcome == "whole" for each in subjects):
        return []
    names = [EMPTY, PERSON, ANIMAL, *([VEHICLE] if _are_passing_vehicles(subjects) else [])]
    return [
        PhotoClass(
            id=ids.id_for(name, (PLAIN,)),
            name=name,
            name_confidence=1.0,
            safe_name=name,
            source=PLAIN,
        )
        for name in names
    ]


def shows_a_kind(tracks: Tracks) -> Mask:
    """For each track, whether classes may be made of it."""
    set_aside = {PERSON, *([VEHICLE] if _are_passing_vehicles(tracks.subjects) else [])}
    leads = [tracks.subjects[row] for row in tracks.leads.tolist()]
    is_kind = [not (each.is_vacant or each.photo.truncated) for each in leads]
    return np.logical_and(is_kind, [each not in set_aside for each in tracks.categories])


def with_plain_labels(
    verdicts: Verdicts, tracks: Tracks, rows: Ints, classes: Sequence[PhotoClass]
) -> Verdicts:
    """`verdicts` are the classifier's on the subjects at `rows`, by place in `classes`."""
    place_of = {each.name: place for place, each in enumerate(classes) if each.source == PLAIN}
    scenes = {place for name, place in place_of.items() if name != PERSON}
    verdicts = verdicts[np.arange(len(rows))]
    for at, row in enumerate(rows.tolist()):
        if (subject := tracks.subjects[row]).outcome == "whole":
            continue
        category, name = tracks.categories[tracks.of_row[row]], None
        if subject.is_vacant:
            is_sure = subject.outcome == "empty"
            name, confidence = EMPTY, max(1 - subject.score, _BACKED_UP) if is_sure else DOUBTED
        elif category in (PERSON, VEHICLE) and category in place_of:
            name, confidence = category, subject.score
        elif verdicts.classes[at, 0] in scenes and subject.outcome != "missed":
            # A crop of a hidden animal is mostly leaves, and is a subject all the same.
            name, confidence = ANIMAL, DOUBTED
        if name:
            verdicts[np.array([at])] = Verdicts.sure_of(place_of[name], confidence)
        elif subject.outcome == "unlisted":
            verdicts.confidence[at] *= DOUBTED
        elif subject.box:
            verdicts.confidence[at] *= tracks.presence[tracks.of_row[row]]
    return verdicts


def _are_passing_vehicles(subjects: Sequence[Subject]) -> bool:
    """In a survey a vehicle is a vehicle. Where most subjects are, their models are the classes."""
    counts = Counter(each.category for each in subjects if each.box)
    return 0 < counts[VEHICLE] <= counts.total() / 2
