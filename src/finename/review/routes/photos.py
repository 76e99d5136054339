"""Looking at subjects. They go by digest, so no request can name a file outside the run."""

import io
from typing import Annotated, Literal

import numpy as np
from fastapi import APIRouter, Body, Response
from PIL import Image

from finename.curation.suggestions import look_alikes, misnamed_class
from finename.pages.thumbnails import data_url, thumbnail
from finename.review.cards import Json, by_likeness, candidates, class_card, is_drawn, photo_cards
from finename.review.served_run import Served

router = APIRouter()

Size = Literal["small", "medium", "large", "full"]
Digests = Annotated[list[str], Body(embed=True)]

# The least pixels on the short side that are decoded. A thumbnail is then cut down further.
_SHORT_SIDES = {"small": 260, "medium": 600, "large": 1000, "full": None}
_THUMBNAIL_SIDE = 400
_EVIDENCE_SIDE = 900
# An hour, since turning a photo upright changes its pixels and not its digest.
_CACHED = {"Cache-Control": "private, max-age=3600", "Vary": "Authorization"}
_NEAREST = 8
_MOST_LOOK_ALIKES = 24


@router.post("/photos")
def cards(served: Served, digests: Digests) -> list[Json]:
    """Of those that are still in the run."""
    snapshot = served.snapshot()
    rows = snapshot.photos.row_of
    return photo_cards(snapshot, [rows[digest] for digest in digests if digest in rows])


@router.get("/photos/{digest}")
def details(served: Served, digest: str) -> Json:
    snapshot = served.snapshot()
    row = snapshot.frames.row_for(digest)
    record, machine = snapshot.photos.records[row], snapshot.current.machine
    vectors = snapshot.photos.vectors if served.learner.has_vectors_of(snapshot.photos) else None
    said = snapshot.current.classes[int(machine.classes[row, 0])]
    return photo_cards(snapshot, [row])[0] | {
        "candidates": candidates(snapshot, row, vectors),
        "machineName": None if is_drawn(snapshot, row) else said.name,
        "burst": [photo_cards(snapshot, frame) for frame in snapshot.frames.burst_of(row)],
        "width": record.width,
        "height": record.height,
        "takenAt": record.taken_at,
        "camera": record.camera,
    }


@router.get("/photos/{digest}/grounds")
def context_notes(served: Served, digest: str) -> list[str]:
    """What its burst or its context did to its label."""
    found = served.snapshot().context_notes.get(digest)
    return list(found.sentences) if found else []


@router.get("/photos/{digest}/evidence")
def evidence(served: Served, digest: str) -> Json:
    """It runs the encoders, so it is computed only on request."""
    # These are slow to import.
    from finename.explain.case import case_of_row
    from finename.explain.page import with_summary

    served.vectors(served.snapshot())
    with served.reading() as opened:
        current = opened.current_labels()
        case = case_of_row(opened, current, served.frames(opened).row_for(digest))
        explanation = served.explainer(opened).explain(opened, current, case)
    # The very picture that the boxes are of, which for a video is the frame that weighed most.
    return with_summary(explanation) | {"picture": data_url(case.image, _EVIDENCE_SIDE)}


@router.get("/photos/{digest}/nearest")
def nearest(served: Served, digest: str) -> list[Json]:
    snapshot = served.snapshot()
    order = by_likeness(snapshot, snapshot.frames.row_for(digest), served.vectors(snapshot))
    return photo_cards(snapshot, order[:_NEAREST].tolist())


@router.post("/look-alikes")
def look_alike_fixes(served: Served, digests: Digests) -> list[Json]:
    snapshot = served.snapshot()
    rows = np.array([snapshot.frames.row_for(digest) for digest in digests], dtype=int)
    if not len(rows):
        return []
    found = look_alikes(snapshot.current, served.vectors(snapshot), rows, _MOST_LOOK_ALIKES)
    return photo_cards(snapshot, found.tolist())


@router.post("/misnamed")
def misnamed(served: Served, digests: Digests) -> Json | None:
    """The class that these have just left, if all of it should follow them, and where to."""
    snapshot = served.snapshot()
    rows = np.array([snapshot.frames.row_for(digest) for digest in digests], dtype=int)
    left = misnamed_class(snapshot.current, served.vectors(snapshot), rows) if len(rows) else None
    if left is None:
        return None
    joined = int(snapshot.current.class_ids[rows[0]])
    return {"from": class_card(snapshot, left), "into": class_card(snapshot, joined)}


@router.get("/pictures/{digest}/{size}")
def picture(served: Served, digest: str, size: Size) -> Response:
    """A box with its surroundings, or else the whole frame."""
    opened = served.learner.opened
    row = served.frames(opened).row_for(digest)
    cut = opened.photos.pixels if digest in opened.photos.row_of else opened.photos.frame
    return _encoded(cut(row, _SHORT_SIDES[size]), size)


@router.get("/pictures/best/{digests}/{size}")
def best_shot(served: Served, digests: str, size: Size) -> Response:
    """`digests` are separated by commas."""
    snapshot = served.snapshot()
    rows = snapshot.by_merit(list(map(snapshot.frames.row_for, digests.split(","))))
    return _encoded(snapshot.photos.pixels(rows[0], _SHORT_SIDES[size]), size)


@router.get("/pictures/{digest}/frame/{size}")
def whole_frame(served: Served, digest: str, size: Size) -> Response:
    opened = served.learner.opened
    row = served.frames(opened).row_for(digest)
    return _encoded(opened.photos.frame(row, _SHORT_SIDES[size]), size)


def _encoded(pixels: Image.Image, size: Size) -> Response:
    """Always afresh: upright, in sRGB, and in a format that browsers show."""
    jpeg = thumbnail(pixels, _THUMBNAIL_SIDE) if size == "small" else _fine_jpeg(pixels)
    return Response(jpeg, media_type="image/jpeg", headers=_CACHED)


def _fine_jpeg(pixels: Image.Image) -> bytes:
    encoded = io.BytesIO()
    pixels.save(encoded, "JPEG", quality=92, subsampling=0)
    return encoded.getvalue()
