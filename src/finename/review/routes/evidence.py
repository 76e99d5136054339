"""A photo's full evidence. It runs the encoders, so it is computed only on request."""

from fastapi import APIRouter

from finename.review.cards import Json
from finename.review.desk import TheDesk

router = APIRouter()


@router.get("/photos/{digest}/evidence")
def evidence(desk: TheDesk, digest: str) -> Json:
    # These are slow to import.
    from finename.evidence.case import case_of_row
    from finename.evidence.summary import summary

    desk.vectors(desk.snapshot())
    with desk.reading() as opened:
        standing = opened.standing()
        case = case_of_row(opened, standing, desk.frames(opened).row_for(digest))
        explanation = desk.explainer(opened).explain(opened, standing, case)
    return explanation.as_json() | {"summary": summary(explanation)}
