"""The questions most worth asking."""

from typing import Annotated, Literal

from fastapi import APIRouter, Body
from pydantic import BaseModel

from finename.curation.queue import Question, next_questions
from finename.review.cards import Json, class_card, photo_cards
from finename.review.desk import TheDesk
from finename.review.snapshot import Snapshot

router = APIRouter()

# Few, so that the next ones are chosen with these answers in mind.
_AT_A_TIME = 5
_SHOWN_OF_A_CLASS = 16


class Asked(BaseModel):
    """A subject goes by its digest, since a new fit changes the rows."""

    kind: Literal["photo", "same", "name"]
    digest: str | None = None
    ids: tuple[int, ...] = ()


@router.post("/queue")
def questions(desk: TheDesk, skipped: Annotated[list[Asked], Body(embed=True)]) -> list[Json]:
    snapshot = desk.snapshot()
    row_of = snapshot.photos.row_of
    left_out = {
        Question(each.kind, each.ids or (row_of.get(each.digest or "", -1),)) for each in skipped
    }
    return [
        {"kind": "photo", "digest": snapshot.photos.digests[each.about[0]]}
        if each.kind == "photo"
        else {"kind": each.kind, "ids": each.about}
        for each in next_questions(snapshot.standing, desk.vectors(snapshot), _AT_A_TIME, left_out)
    ]


@router.get("/classes/{class_id}/sample")
def sample(desk: TheDesk, class_id: int) -> Json:
    """A class with photos from its surest to its least sure, for a question about all of it."""
    snapshot = desk.snapshot()
    card = class_card(snapshot, class_id)
    return card | {"photos": photo_cards(snapshot, _spread(snapshot, card["id"]))}


def _spread(snapshot: Snapshot, class_id: int) -> list[int]:
    members = snapshot.members(class_id)
    rows: list[int] = members[~snapshot.shows_nothing[members]].tolist()
    return rows[:: max(1, len(rows) // _SHOWN_OF_A_CLASS)][:_SHOWN_OF_A_CLASS]
