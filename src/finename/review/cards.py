"""Classes and subjects, as the page is sent them."""

from collections.abc import Collection
from typing import Any

import numpy as np

from finename.arrays import Floats, Ints
from finename.labelling.labels.judging import LEAST_CONFIDENCE, judge
from finename.review.snapshot import Snapshot
from finename.run.classes import GIVEN, REVIEWER
from finename.run.subjects import DRAWN, Subject

Json = dict[str, Any]

_COVERS = 3
_RIVALS_FOR_COVER = 4
_CANDIDATES = 4
_EXEMPLARS = 4


def class_card(snapshot: Snapshot, class_id: int) -> Json:
    own, current = snapshot.known_class(class_id), snapshot.current
    rows, verdicts = snapshot.members(own.id), current.verdicts
    is_subject = current.is_present[rows]
    size = {
        "count": len(rows),
        "subjects": int(is_subject.sum()),
        # The rest of the count are frames in which no subject was found.
        "deleted": int(current.is_deleted[rows].sum()),
    }
    if snapshot.frames.has_boxes and is_subject.any():
        rows = rows[is_subject]
    doubted = verdicts.unknown[rows] | (verdicts.confidence[rows, 0] < LEAST_CONFIDENCE)
    reviewed = current.is_reviewed[rows]
    return {
        "id": own.id,
        "name": own.name,
        "scientificName": own.scientific_name,
        "aliases": own.aliases,
        "lineage": own.lineage,
        "isUnnamed": own.is_unnamed,
        "isNamedByHand": own.source in (REVIEWER, GIVEN),
        "doubt": own.doubt,
        **size,
        # What the next two are shares of: its subjects, if it has any.
        "main": len(rows),
        "reviewed": int(reviewed.sum()),
        "doubted": int((doubted & ~reviewed).sum()),
        "covers": _covers(snapshot, own.id),
    }


def _covers(snapshot: Snapshot, class_id: int) -> list[str]:
    """What each goes by under `pictures`. The first is chosen only once it comes into view."""
    surest = snapshot.exemplars(class_id, _COVERS + _RIVALS_FOR_COVER)
    confidence, row_of = snapshot.current.verdicts.confidence, snapshot.photos.row_of
    rivals = [each for each in surest[_COVERS:] if confidence[row_of[each], 0] >= LEAST_CONFIDENCE]
    if not rivals:
        return surest[:_COVERS]
    return [f"best/{','.join([surest[0], *rivals])}", *surest[1:_COVERS]]


def whereabouts(subject: Subject) -> Json:
    """`frame` is what its whole frame goes by under `pictures`: the same for all boxes in it."""
    in_video = subject.box is not None and subject.photo.frame is not None
    frame = f"{subject.digest if in_video else subject.photo.digest}/frame"
    return {
        "digest": subject.digest,
        "box": subject.box,
        "frame": subject.digest if subject.outcome == "whole" else frame,
    }


def photo_cards(snapshot: Snapshot, rows: list[int]) -> list[Json]:
    current, book = snapshot.current, snapshot.current.classes
    verdicts, chosen = current.verdicts, np.array(rows, dtype=int)
    labels = judge(verdicts[chosen], book.living, current.is_reviewed[chosen])
    cards = []
    for row, label in zip(rows, labels, strict=True):
        subject, agreed = current.subjects[row], current.reviewed.get(row)
        answers = [
            {"reviewer": answer.reviewer, "names": [book[each].name for each in answer.shares]}
            for answer in (agreed.answers if agreed else ())
        ]
        cards.append(
            {
                **whereabouts(subject),
                "file": subject.photo.path,
                "track": snapshot.track_of(row),
                "isSubject": bool(current.is_present[row]),
                "isVacant": subject.is_vacant,
                "isDeleted": bool(current.is_deleted[row]),
                "isNothing": bool(current.is_nothing[row]),
                "classId": label.class_id,
                "name": book[label.class_id].name,
                "confidence": label.confidence,
                "runnersUp": [each for each in verdicts.classes[row, 1:].tolist() if each >= 0],
                "isDoubted": label.confidence < LEAST_CONFIDENCE,
                "status": label.status,
                "answers": answers,
                "isGiven": bool(agreed and agreed.answers[0].drawn == "given"),
                "isDisputed": bool(agreed and agreed.is_disputed),
                # Sent back with an answer, which is refused if another tab has been quicker.
                "seen": snapshot.last_action,
            }
        )
    return cards


def candidate(snapshot: Snapshot, class_id: int, but: Collection[int] = ()) -> Json:
    """A class to choose, with photos to compare."""
    return {
        "id": class_id,
        "name": snapshot.current.classes[class_id].name,
        "exemplars": snapshot.exemplars(class_id, _EXEMPLARS, but),
    }


def is_drawn(snapshot: Snapshot, row: int) -> bool:
    """The machine has said nothing of a box that a person drew."""
    return snapshot.current.subjects[row].found_by == DRAWN


def by_likeness(snapshot: Snapshot, row: int, vectors: Floats) -> Ints:
    """The subjects of other bursts, the nearest first."""
    is_other = ~snapshot.shows_nothing
    is_other[snapshot.frames.rows_in_burst_of(row)] = False
    order = np.argsort(-(vectors @ vectors[row]))
    return order[is_other[order]]


def plausible(snapshot: Snapshot, row: int, vectors: Floats | None, count: int) -> list[int]:
    """The machine's classes for a photo, and then those of its nearest photos."""
    current = snapshot.current
    ids = [] if is_drawn(snapshot, row) else current.machine.classes[row].tolist()
    if vectors is not None and sum(each in current.counts for each in ids) < count:
        ids += current.class_ids[by_likeness(snapshot, row, vectors)].tolist()
    return [each for each in dict.fromkeys(ids) if each in current.counts][:count]


def candidates(snapshot: Snapshot, row: int, vectors: Floats | None) -> list[Json]:
    """A photo's class, any other that a person chose, and its runners-up."""
    current, machine = snapshot.current, snapshot.current.machine
    shares = dict(zip(machine.classes[row].tolist(), machine.confidence[row].tolist(), strict=True))
    shares = {} if is_drawn(snapshot, row) else shares
    own, burst = current.verdicts.classes[row].tolist(), snapshot.frames.rows_in_burst_of(row)
    ranked = dict.fromkeys([*own, *plausible(snapshot, row, vectors, _CANDIDATES)])
    return [
        candidate(snapshot, class_id, burst) | {"confidence": shares.get(class_id)}
        for class_id in ranked
        if class_id >= 0
    ]
