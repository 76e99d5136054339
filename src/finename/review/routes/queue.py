"""The questions most worth asking."""

from typing import Literal

import numpy as np
from fastapi import APIRouter
from pydantic import BaseModel

from finename.curation.queue import Question, next_questions, outlook
from finename.review.cards import Json, class_card, photo_cards
from finename.review.claims import Asked
from finename.review.served_run import Served
from finename.review.snapshot import Snapshot

router = APIRouter()

# Few, so that the next ones are chosen with these answers in mind.
_AT_A_TIME = 5
_SHOWN_OF_A_CLASS = 16


class Asking(BaseModel):
    skipped: list[Asked]
    tab: str = ""
    # The question that is before the tab's reviewer, if any.
    shown: list[Asked] = []


@router.post("/queue", response_model_exclude_defaults=True)
def questions(served: Served, asking: Asking) -> list[Asked]:
    snapshot = served.snapshot()
    vectors, photos = served.vectors(snapshot), snapshot.photos

    def by_row(those: list[Asked]) -> set[Question]:
        return {Question(e.kind, e.ids or (photos.row_of.get(e.digest or "", -1),)) for e in those}

    def choose(taken: list[Asked]) -> list[Asked]:
        left_out = by_row(asking.skipped), by_row(taken)
        return [
            Asked(kind="photo", digest=photos.digests[each.about[0]])
            if each.kind == "photo"
            else Asked(kind=each.kind, ids=each.about)
            for each in next_questions(snapshot.current, vectors, _AT_A_TIME, *left_out)
        ]

    return served.claims.deal(asking.tab, asking.shown, choose)


@router.get("/outlook")
def progress(served: Served) -> Json:
    current = served.snapshot().current
    found = outlook(current)
    return {
        "answered": found.answered + len(current.classes.edits),
        "expectedWrong": found.expected_wrong,
        "isWorthGoingOn": found.is_worth_going_on,
    }


@router.get("/empties")
def unchecked(served: Served, labelled: Literal["any", "empty", "lent"] = "any") -> list[str]:
    """The likeliest animal is first. A frame is labelled empty, or is lent its burst's label."""
    snapshot = served.snapshot()
    current = snapshot.current
    is_empty = current.is_nothing & [each.box is None for each in current.subjects]
    is_lent = current.is_vacant & ~current.is_nothing
    is_wanted = {"any": is_empty | is_lent, "empty": is_empty, "lent": is_lent}[labelled]
    rows: list[int] = np.flatnonzero(is_wanted & ~current.is_reviewed).tolist()
    return snapshot.digests(sorted(rows, key=lambda row: -current.subjects[row].score))


@router.get("/classes/{class_id}/sample")
def sample(served: Served, class_id: int) -> Json:
    """A class with photos from its surest to its least sure, for a question about all of it."""
    snapshot = served.snapshot()
    card = class_card(snapshot, class_id)
    return card | {"photos": photo_cards(snapshot, _spread(snapshot, card["id"]))}


def _spread(snapshot: Snapshot, class_id: int) -> list[int]:
    members = snapshot.members(class_id)
    rows: list[int] = members[~snapshot.shows_nothing[members]].tolist()
    return rows[:: max(1, len(rows) // _SHOWN_OF_A_CLASS)][:_SHOWN_OF_A_CLASS]
