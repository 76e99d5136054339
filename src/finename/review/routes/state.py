"""The state of the review: what every tab asks each second, what has moved, and who agrees."""

import hashlib
import os
from dataclasses import asdict

from fastapi import APIRouter

from finename.curation.agreement import agreement
from finename.errors import FinenameError
from finename.labelling.teaching import is_behind
from finename.labelling.views.cautions import cautions
from finename.review.cards import Json
from finename.review.learner import Moves
from finename.review.served_run import Served, version_of
from finename.review.snapshot import Snapshot

router = APIRouter()


@router.get("/state")
def state(served: Served) -> Json:
    # Read first: it may lag behind the run that is read next, and must not be ahead of it.
    openings = served.learner.openings
    with served.reading() as opened:
        location = opened.photos.folder.location.replace("\\", "/").rstrip("/")
        return {
            # Tells this run's undo steps from those of another that had the same port.
            "run": hashlib.sha256(os.fsencode(served.folder.resolve())).hexdigest()[:16],
            "title": location.rpartition("/")[2].encode(errors="replace").decode(),
            "reviewer": served.reviewer,
            "fit": opened.fit_id,
            "version": f"{openings}.{version_of(opened)}",
            "hasBoxes": served.frames(opened).has_boxes,
            "hasGiven": bool(opened.settings.given),
            "isLearning": is_behind(opened),
            "lastRefit": max((each.until for each in served.learner.moves), default=0),
            "cautions": cautions(opened.settings, opened.first_classifier.classes),
            "problem": served.learner.problem,
        }


@router.get("/agreement")
def agreement_so_far(served: Served) -> Json:
    snapshot = served.snapshot()
    found = agreement(snapshot.current)
    return asdict(found) | {"disputed": snapshot.digests(found.disputed)}


@router.get("/moves")
def news(served: Served) -> list[Json]:
    """Of the last refit, after any that emptied a class which is still empty."""
    snapshot = served.snapshot()
    cards = [_card(snapshot, each) for each in served.learner.moves]
    return [each for each in cards[:-1] if each["emptied"]] + cards[-1:]


@router.get("/moves/{until}")
def of_one_refit(served: Served, until: int) -> Json:
    for moves in served.learner.moves:
        if moves.until == until:
            return _card(served.snapshot(), moves) | {"digests": list(moves.digests.values())}
    raise FinenameError("What that refit moved is no longer known.")


def _card(snapshot: Snapshot, moves: Moves) -> Json:
    book, counts = snapshot.current.classes, snapshot.current.counts
    return {
        "since": moves.since,
        "until": moves.until,
        "pairs": [
            {"from": book[left].name, "to": book[joined].name, "count": len(digests)}
            for (left, joined), digests in moves.digests.items()
        ],
        "emptied": [book[each].name for each in moves.emptied if book.resolve(each) not in counts],
    }
