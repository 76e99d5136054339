"""Classes and photos, as the page is sent them."""

from collections.abc import Collection
from typing import Any

import numpy as np

from finename.arrays import Floats
from finename.labelling.judging import LEAST_CONFIDENCE, judge
from finename.review.snapshot import Snapshot

Json = dict[str, Any]

_COVERS = 3
_CANDIDATES = 4
_EXEMPLARS = 4


def class_card(snapshot: Snapshot, class_id: int) -> Json:
    own, standing = snapshot.known_class(class_id), snapshot.standing
    rows, verdicts = snapshot.members(own.id), standing.verdicts
    doubted = verdicts.unknown[rows] | (verdicts.confidence[rows, 0] < LEAST_CONFIDENCE)
    reviewed = standing.is_reviewed[rows]
    return {
        "id": own.id,
        "name": own.name,
        "scientificName": own.scientific_name,
        "aliases": own.aliases,
        "lineage": own.lineage,
        "isUnnamed": own.is_unnamed,
        "count": len(rows),
        "reviewed": int(reviewed.sum()),
        "doubted": int((doubted & ~reviewed).sum()),
        "covers": snapshot.exemplars(own.id, _COVERS),
    }


def photo_cards(snapshot: Snapshot, rows: list[int]) -> list[Json]:
    standing, book = snapshot.standing, snapshot.standing.classes
    verdicts, chosen = standing.verdicts, np.array(rows, dtype=int)
    labels = judge(verdicts[chosen], book.living, standing.is_reviewed[chosen])
    cards = []
    for row, label in zip(rows, labels, strict=True):
        record, agreed = snapshot.photos.records[row], standing.reviewed.get(row)
        answers = [
            {"reviewer": answer.reviewer, "names": [book[each].name for each in answer.shares]}
            for answer in (agreed.answers if agreed else ())
        ]
        cards.append(
            {
                "digest": record.digest,
                "file": record.path,
                "classId": label.class_id,
                "name": book[label.class_id].name,
                "confidence": label.confidence,
                "runnersUp": [each for each in verdicts.classes[row, 1:].tolist() if each >= 0],
                "isDoubted": label.confidence < LEAST_CONFIDENCE,
                "status": label.status,
                "answers": answers,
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
        "name": snapshot.standing.classes[class_id].name,
        "exemplars": snapshot.exemplars(class_id, _EXEMPLARS, but),
    }


def plausible(snapshot: Snapshot, row: int, vectors: Floats | None, count: int) -> list[int]:
    """The machine's classes for a photo, and then those of its nearest photos."""
    standing = snapshot.standing
    ids = standing.machine.classes[row].tolist()
    if vectors is not None and sum(each in standing.counts for each in ids) < count:
        ids += standing.class_ids[np.argsort(-(vectors @ vectors[row]))].tolist()
    return [each for each in dict.fromkeys(ids) if each in standing.counts][:count]


def candidates(snapshot: Snapshot, row: int, vectors: Floats | None) -> list[Json]:
    """A photo's class, any other that a person chose, and its runners-up."""
    standing, machine = snapshot.standing, snapshot.standing.machine
    shares = dict(zip(machine.classes[row].tolist(), machine.confidence[row].tolist(), strict=True))
    own = standing.verdicts.classes[row].tolist()
    ranked = dict.fromkeys([*own, *plausible(snapshot, row, vectors, _CANDIDATES)])
    return [
        candidate(snapshot, class_id, [row]) | {"confidence": shares.get(class_id)}
        for class_id in ranked
        if class_id >= 0
    ]
