"""How far the reviewers agree."""

from dataclasses import asdict

from fastapi import APIRouter

from finename.curation.agreement import agreement
from finename.review.cards import Json
from finename.review.desk import TheDesk

router = APIRouter()


@router.get("/agreement")
def agreement_so_far(desk: TheDesk) -> Json:
    snapshot = desk.snapshot()
    found = agreement(snapshot.standing)
    return asdict(found) | {"disputed": snapshot.digests(found.disputed)}
