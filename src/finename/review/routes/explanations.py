"""A photo's full evidence. It runs the encoders, so it is computed only on request."""

from fastapi import APIRouter

from finename.review.cards import Json
from finename.review.served_run import Served

router = APIRouter()


@router.get("/photos/{digest}/evidence")
def evidence(served: Served, digest: str) -> Json:
    # These are slow to import.
    from finename.explain.case import case_of_row
    from finename.explain.summary import summary

    served.vectors(served.snapshot())
    with served.reading() as opened:
        current = opened.current_labels()
        case = case_of_row(opened, current, served.frames(opened).row_for(digest))
        explanation = served.explainer(opened).explain(opened, current, case)
    return explanation.as_json() | {"summary": summary(explanation)}
