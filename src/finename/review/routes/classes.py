"""Looking at classes."""

from typing import Literal

import numpy as np
from fastapi import APIRouter

from finename.curation.splitting import halves
from finename.naming.lexicon.entries import read_entries
from finename.review.cards import Json, class_card, photo_cards
from finename.review.desk import TheDesk
from finename.run.class_book import class_key

router = APIRouter()

_SHOWN_OF_A_HALF = 25
_TYPICAL = 2000
_COMPLETIONS = 8


@router.get("/classes")
def classes(desk: TheDesk) -> list[Json]:
    snapshot = desk.snapshot()
    return [class_card(snapshot, class_id) for class_id in snapshot.standing.counts]


@router.get("/classes/{class_id}")
def one_class(desk: TheDesk, class_id: int) -> Json:
    return class_card(desk.snapshot(), class_id)


@router.get("/classes/{class_id}/photos")
def members(
    desk: TheDesk, class_id: int, order: Literal["doubt", "looks", "sure", "file"]
) -> list[str]:
    """All its digests. The page keeps them, so that no answer moves a photo under the pointer."""
    snapshot = desk.snapshot()
    rows = snapshot.members(snapshot.known_class(class_id).id)
    if order == "doubt":
        rows = rows[::-1]
    elif order == "file":
        rows = rows[np.argsort([snapshot.photos.records[row].path for row in rows.tolist()])]
    elif order == "looks":
        vectors = desk.vectors(snapshot)
        rows = rows[np.argsort((vectors @ vectors[rows[:_TYPICAL]].sum(axis=0))[rows])]
    return snapshot.digests(rows[np.argsort(snapshot.shows_nothing[rows], kind="stable")].tolist())


@router.get("/classes/{class_id}/halves")
def proposed_halves(desk: TheDesk, class_id: int) -> list[list[Json]]:
    """Only subjects that are shown get a person's label. The refit sorts the rest."""
    snapshot = desk.snapshot()
    rows = snapshot.members(snapshot.known_class(class_id).id)
    rows = rows[~snapshot.shows_nothing[rows]]
    return [
        photo_cards(snapshot, half[:_SHOWN_OF_A_HALF].tolist())
        for half in halves(desk.vectors(snapshot), rows)
    ]


@router.get("/names")
def lexicon_names(desk: TheDesk, start: str) -> list[Json]:
    """Completions for a name that the run does not have yet, those of its own domains first."""
    standing, word = desk.snapshot().standing, f" {class_key(start)}"
    domains = {standing.classes[class_id].lineage[:2] for class_id in standing.counts}
    found = [
        entry
        for entry in read_entries()
        if word in f" {entry.name} {entry.scientific_name or ''}".casefold()
    ]
    found.sort(key=lambda entry: (entry.lineage[:2] not in domains, -entry.prior))
    return [
        {"name": entry.name, "note": entry.scientific_name or " ".join(entry.lineage[-1:])}
        for entry in found[:_COMPLETIONS]
    ]
