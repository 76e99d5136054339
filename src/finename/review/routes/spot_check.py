"""The audit's random sample. Nothing sent here tells which class the machine chose."""

from threading import Lock
from typing import Annotated

from fastapi import APIRouter, Body

from finename.arrays import Floats
from finename.curation.spot_check import SpotCheck, current_spot_check, draw_spot_check, spot_checks
from finename.labelling.teaching import is_behind
from finename.metrics.intervals import Estimate
from finename.review.cards import Json, candidate, plausible, whereabouts
from finename.review.claims import Asked, Claims
from finename.review.served_run import NotReadyError, Served
from finename.review.snapshot import Snapshot
from finename.run.classes import EMPTY

router = APIRouter()

_OPTIONS = 5
# An exact interval is slow, so the curve has few steps, and keeps them from answer to answer.
_STEPS = sorted({round(1.4**power) for power in range(24)})
_drawing = Lock()


@router.get("/spot-check")
def current(served: Served, tab: str = "", shown: str = "") -> Json | None:
    """The tab is given the digest `shown` again for as long as that has no answer."""
    with served.reading() as opened:
        checks = spot_checks(opened.run)
    if not checks:
        return None
    (check, *earlier), snapshot = checks, served.snapshot()
    waiting = [digest for digest in check.waiting if digest in snapshot.photos.row_of]
    question = None
    if waiting:
        waiting = [shown] if shown in waiting else waiting
        digest = _dealt(served.spot_check_claims, tab, waiting) if tab else waiting[0]
        question = _question(snapshot, served.vectors(snapshot), check, digest)
    return {
        **_figures(check),
        "answered": len(check.answers),
        "undecided": check.marks.count(None),
        "foundWrong": check.marks.count(False),
        "isStale": check.is_stale,
        "steps": _steps(check),
        "earlier": list(map(_figures, earlier)),
        "next": question,
    }


@router.post("/spot-check")
def draw(
    served: Served,
    size: Annotated[int, Body()],
    follows: Annotated[str | None, Body()] = None,
    frames: Annotated[bool, Body()] = False,
) -> None:
    """`follows` is when the check that the tab shows was drawn, or "" where it shows none."""
    served.vectors(served.snapshot())
    with served.reading() as opened, _drawing:
        latest = current_spot_check(opened.run)
        if latest and follows not in (None, latest.draw.made_at):
            return  # Another reviewer has just started one, which this one joins.
        if is_behind(opened) and not served.learner.problem:
            raise NotReadyError("A refit is due, which would outdate the sample at once.")
        draw_spot_check(opened, size, of_frames=frames)


def _dealt(claims: Claims, tab: str, waiting: list[str]) -> str:
    """The first that no other tab has, while there is one."""

    def choose(taken: list[Asked]) -> list[Asked]:
        digests = {each.digest for each in taken}
        free = [each for each in waiting if each not in digests]
        return [Asked(kind="photo", digest=each) for each in free[:1]]

    return claims.deal(tab, [], choose)[0].digest or ""


def _question(snapshot: Snapshot, vectors: Floats, check: SpotCheck, digest: str) -> Json:
    """Plausible classes in order of name, with no figure, no file name and no other answer."""
    row, place = snapshot.photos.row_of[digest], check.draw.digests.index(digest)
    book, scored = snapshot.current.classes, (check.labels[place], check.draw.ranked[place, 0])
    likely = [*map(int, scored), *plausible(snapshot, row, vectors, _OPTIONS + 1)]
    ids = list(dict.fromkeys(map(book.resolve, likely)))
    if snapshot.frames.has_boxes:
        # "Nothing there" has a key of its own, and among these it would give the label away.
        ids = [each for each in ids if book[each].name != EMPTY]
    # Another frame of the same animal among a class's exemplars would give the label away.
    burst = snapshot.frames.rows_in_burst_of(row)
    options = [candidate(snapshot, each, burst) for each in ids[:_OPTIONS]]
    return {
        **whereabouts(snapshot.photos.subjects[row]),
        **({"box": None} if check.is_of_frames else {}),
        "seen": snapshot.last_action,
        "candidates": sorted(options, key=lambda each: (each["name"].casefold(), each["id"])),
    }


def _figures(check: SpotCheck) -> Json:
    return {
        "drawnAt": check.draw.made_at,
        "size": check.size,
        "isOfFrames": check.is_of_frames,
        "labels": _plain(check.accuracy),
        "machine": _plain(check.machine_accuracy),
    }


def _steps(check: SpotCheck) -> list[Json]:
    """The estimate as it has narrowed. The last step is the audit's own figure."""
    reached = len(check.marks)
    return [
        {"answers": count, **estimate._asdict()}
        for count in (*(count for count in _STEPS if count < reached), reached)
        if (estimate := check.accuracy_after(count))
    ]


def _plain(estimate: Estimate | None) -> Json | None:
    return None if estimate is None else estimate._asdict()
