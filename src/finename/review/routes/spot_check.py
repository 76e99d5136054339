"""The audit's random sample. Nothing sent here tells which class the machine chose."""

from functools import lru_cache
from typing import Annotated

from fastapi import APIRouter, Body

from finename.arrays import Floats
from finename.curation.spot_check import SpotCheck, current_spot_check, draw_spot_check
from finename.labelling.teaching import is_behind
from finename.metrics.sampling import share_of_population
from finename.review.cards import Json, candidate, plausible, whereabouts
from finename.review.desk import NotReadyError, TheDesk
from finename.review.snapshot import Snapshot

router = APIRouter()

_OPTIONS = 5
# An exact interval is slow, so the curve has few steps, and keeps them from answer to answer.
_STEPS = sorted({round(1.4**power) for power in range(24)})
_estimate = lru_cache(maxsize=1024)(share_of_population)


@router.get("/spot-check")
def current(desk: TheDesk) -> Json | None:
    with desk.reading() as opened:
        check = current_spot_check(opened.run)
    if check is None:
        return None
    snapshot = desk.snapshot()
    waiting = [digest for digest in check.waiting if digest in snapshot.photos.row_of]
    return {
        "size": check.size,
        "answered": len(check.answers),
        "undecided": check.marks.count(None),
        "isStale": check.is_stale,
        "steps": _steps(check),
        "next": _question(snapshot, desk.vectors(snapshot), check, waiting[0]) if waiting else None,
    }


@router.post("/spot-check")
def draw(desk: TheDesk, size: Annotated[int, Body(embed=True)]) -> None:
    desk.vectors(desk.snapshot())
    with desk.reading() as opened:
        if is_behind(opened) and not desk.learner.problem:
            raise NotReadyError("A refit is due, which would outdate the sample at once.")
        draw_spot_check(opened, size)


def _question(snapshot: Snapshot, vectors: Floats, check: SpotCheck, digest: str) -> Json:
    """Plausible classes in order of name, with no figure, no file name and no other answer."""
    row = snapshot.photos.row_of[digest]
    label = int(check.draw.ranked[check.draw.digests.index(digest), 0])
    ids = list(dict.fromkeys([label, *plausible(snapshot, row, vectors, _OPTIONS)]))[:_OPTIONS]
    # Another frame of the same animal among a class's exemplars would give the label away.
    options = [candidate(snapshot, each, snapshot.frames.rows_in_burst_of(row)) for each in ids]
    return {
        **whereabouts(snapshot.photos.subjects[row]),
        "seen": snapshot.last_action,
        "candidates": sorted(options, key=lambda each: (each["name"].casefold(), each["id"])),
    }


def _steps(check: SpotCheck) -> list[Json]:
    """The estimate as it has narrowed. The last step is the audit's own figure."""
    steps, reached = [], len(check.marks)
    for count in (*(count for count in _STEPS if count < reached), reached):
        marks = check.marks[:count]
        if (undecided := marks.count(None)) < len(marks):
            estimate = _estimate(marks.count(True), len(marks), check.draw.population, undecided)
            steps.append({"answers": len(marks), **estimate._asdict()})
    return steps
