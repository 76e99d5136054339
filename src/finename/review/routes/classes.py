"""Looking at classes."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock
from typing import Literal

import numpy as np
from fastapi import APIRouter

from finename.curation.class_names import ClassNames
from finename.curation.completing import completions, how_known
from finename.curation.new_classes import is_slip_of
from finename.curation.suggestions import halves
from finename.errors import FinenameError
from finename.review.cards import Json, class_card, photo_cards
from finename.review.served_run import Served, ServedRun
from finename.review.snapshot import Snapshot

router = APIRouter()

_SHOWN_OF_A_HALF = 25
_TYPICAL = 2000
_NEAR = 3
# Each is decoded the first time, while the page waits.
_MOST_MEASURED = 200
# Each key asks, and the first few would else all read the lexicon side by side.
_ONE_LOOKUP = Lock()


@router.get("/classes")
def classes(served: Served) -> list[Json]:
    snapshot = served.snapshot()
    return [class_card(snapshot, class_id) for class_id in snapshot.current.counts]


@router.get("/classes/{class_id}")
def one_class(served: Served, class_id: int) -> Json:
    return class_card(served.snapshot(), class_id)


@router.get("/classes/{class_id}/photos")
def members(
    served: Served, class_id: int, order: Literal["doubt", "looks", "sure", "file", "best"]
) -> list[str]:
    """All its digests. The page keeps them, so that no answer moves a photo under the pointer."""
    snapshot = served.snapshot()
    rows = snapshot.members(snapshot.known_class(class_id).id)
    if order == "doubt":
        rows = rows[::-1]
    elif order == "file":
        rows = rows[np.argsort([snapshot.photos.records[row].path for row in rows.tolist()])]
    elif order == "best":
        rows = rows.copy()
        rows[:_MOST_MEASURED] = snapshot.by_merit(rows[:_MOST_MEASURED].tolist())
    elif order == "looks":
        vectors = served.vectors(snapshot)
        rows = rows[np.argsort((vectors @ vectors[rows[:_TYPICAL]].sum(axis=0))[rows])]
    return snapshot.digests(rows[np.argsort(snapshot.shows_nothing[rows], kind="stable")].tolist())


@router.get("/classes/{class_id}/halves")
def proposed_halves(served: Served, class_id: int) -> list[list[Json]]:
    """Only subjects that are shown get a person's label. The refit sorts the rest."""
    snapshot = served.snapshot()
    rows = snapshot.members(snapshot.known_class(class_id).id)
    rows = rows[~snapshot.shows_nothing[rows]]
    return [
        photo_cards(snapshot, half[:_SHOWN_OF_A_HALF].tolist())
        for half in halves(served.vectors(snapshot), rows)
    ]


@router.get("/names")
def completed_names(served: Served, start: str) -> list[Json]:
    snapshot = served.snapshot()
    with _names(served, snapshot) as names:
        return [each._asdict() for each in completions(start, names, snapshot.current.counts)]


@router.get("/meaning")
def meaning(served: Served, typed: str) -> Json:
    """The class with photos that a name leads to, and the `new` class that it could make."""
    snapshot = served.snapshot()
    with _names(served, snapshot) as names:
        return _meaning(typed, names, snapshot)


def _meaning(typed: str, names: ClassNames, snapshot: Snapshot) -> Json:
    match, said = names.match(typed), dict[str, object]()
    if match and match.found.id in snapshot.current.counts:
        said = {"meant": class_card(snapshot, match.found.id), "by": match.by}
    try:
        new = match.found if match and match.is_firm else names.new_class(typed)
    except FinenameError as error:
        return said | {"refusal": str(error)}
    is_described = bool(new.lineage or new.scientific_name or new.is_nothing)
    in_use = () if match or is_described else snapshot.current.counts
    near = [each for each in in_use if is_slip_of(typed, names.book[each].name)]
    return said | {
        "near": [class_card(snapshot, class_id) for class_id in near[:_NEAR]],
        "isFirm": bool(match and match.is_firm),
        "new": {
            "name": new.name,
            "note": new.scientific_name or "a new name",
            # The person sees what else it could mean, so the server must not guess again.
            "asTyped": bool(match and not match.is_firm),
        },
        "known": how_known(typed, names) or ("other name" if is_described else None),
    }


@contextmanager
def _names(served: ServedRun, snapshot: Snapshot) -> Iterator[ClassNames]:
    with _ONE_LOOKUP, served.reading() as opened:
        yield ClassNames.of(opened.run, snapshot.current)
