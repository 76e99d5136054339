"""The labels that refits have moved."""

from fastapi import APIRouter

from finename.errors import FinenameError
from finename.review.cards import Json
from finename.review.desk import TheDesk
from finename.review.moves import Moves
from finename.review.snapshot import Snapshot

router = APIRouter()


@router.get("/moves")
def news(desk: TheDesk) -> list[Json]:
    """Of the last refit, after any that emptied a class which is still empty."""
    snapshot = desk.snapshot()
    cards = [_card(snapshot, each) for each in desk.learner.moves]
    return [each for each in cards[:-1] if each["emptied"]] + cards[-1:]


@router.get("/moves/{until}")
def of_one_refit(desk: TheDesk, until: int) -> Json:
    for moves in desk.learner.moves:
        if moves.until == until:
            return _card(desk.snapshot(), moves) | {"digests": list(moves.digests.values())}
    raise FinenameError("What that refit moved is no longer known.")


def _card(snapshot: Snapshot, moves: Moves) -> Json:
    book, counts = snapshot.standing.classes, snapshot.standing.counts
    return {
        "since": moves.since,
        "until": moves.until,
        "pairs": [
            {"from": book[left].name, "to": book[joined].name, "count": len(digests)}
            for (left, joined), digests in moves.digests.items()
        ],
        "emptied": [book[each].name for each in moves.emptied if book.resolve(each) not in counts],
    }
