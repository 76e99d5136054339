"""The frames in which nothing was found, for a person to look for what was missed."""

from typing import Literal

import numpy as np
from fastapi import APIRouter

from finename.review.desk import TheDesk

router = APIRouter()


@router.get("/empties")
def unchecked(desk: TheDesk, labelled: Literal["any", "empty", "lent"] = "any") -> list[str]:
    """The likeliest animal is first. A frame is labelled empty, or is lent its burst's label."""
    snapshot = desk.snapshot()
    standing = snapshot.standing
    is_empty = standing.is_nothing & [each.box is None for each in standing.subjects]
    is_lent = standing.is_vacant & ~standing.is_nothing
    is_wanted = {"any": is_empty | is_lent, "empty": is_empty, "lent": is_lent}[labelled]
    rows: list[int] = np.flatnonzero(is_wanted & ~standing.is_reviewed).tolist()
    return snapshot.digests(sorted(rows, key=lambda row: -standing.subjects[row].score))
