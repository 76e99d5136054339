"""Finding photos by words, by an example, or by their class or group."""

from threading import Lock

from fastapi import APIRouter

from finename.review.served_run import Served
from finename.search import search

router = APIRouter()

_MOST_HITS = 1000
# Searches share one text encoder.
_ONE_SEARCH = Lock()


@router.get("/search")
def hits(
    served: Served, words: str | None = None, like: str | None = None, within: str | None = None
) -> list[str]:
    """Digests, the best first. `like` is one too, so no request can name a file."""
    snapshot = served.snapshot()
    served.vectors(snapshot)
    example = None if like is None else snapshot.frames.row_for(like)
    with _ONE_SEARCH:
        found = search(
            snapshot.opened,
            words=words,
            like=example,
            within=within,
            top=None if (words, like) == (None, None) else _MOST_HITS,
            current=snapshot.current,
        )
    return snapshot.digests([hit.row for hit in found])
