"""The labels that `learn` was given, and that their photos speak against."""

import numpy as np
from fastapi import APIRouter

from finename.methods.diagnostics.cohesion import looks_of
from finename.methods.diagnostics.suspects import suspicion
from finename.review.cards import Json
from finename.review.served_run import Served

router = APIRouter()


@router.get("/suspects")
def suspects(served: Served) -> list[Json]:
    """The likeliest first. One that a reviewer has answered for is settled."""
    snapshot = served.snapshot()
    current = snapshot.current
    rows = np.array(sorted(row for row, said in current.reviewed.items() if len(said.shares) == 1))
    if not len(rows):
        return []
    ids, classes = np.unique(current.class_ids[rows], return_inverse=True)
    found = suspicion(looks_of(served.vectors(snapshot), len(current.counts))[rows], classes)
    return [
        {"digest": snapshot.photos.digests[rows[place]], "id": own.id, "name": own.name}
        for place in found.suspects[current.is_given[rows[found.suspects]]]
        for own in [current.classes[int(ids[found.suggested[place]])]]
    ]
