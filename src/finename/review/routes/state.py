"""What every tab asks once a second."""

import hashlib
import os

from fastapi import APIRouter

from finename.labelling.cautions import cautions
from finename.labelling.teaching import is_behind
from finename.review.cards import Json
from finename.review.desk import TheDesk, version_of

router = APIRouter()


@router.get("/state")
def state(desk: TheDesk) -> Json:
    # Read first: it may lag behind the run that is read next, and must not be ahead of it.
    openings = desk.learner.openings
    with desk.reading() as opened:
        location = opened.photos.folder.location.replace("\\", "/").rstrip("/")
        return {
            # Tells this run's undo steps from those of another that had the same port.
            "run": hashlib.sha256(os.fsencode(desk.folder.resolve())).hexdigest()[:16],
            "title": location.rpartition("/")[2].encode(errors="replace").decode(),
            "reviewer": desk.reviewer,
            "fit": opened.fit_id,
            "version": f"{openings}.{version_of(opened)}",
            "hasBoxes": desk.frames(opened).has_boxes,
            "isLearning": is_behind(opened),
            "lastRefit": max((each.until for each in desk.learner.moves), default=0),
            "cautions": cautions(opened.settings, opened.first_classifier.classes),
            "problem": desk.learner.problem,
        }
