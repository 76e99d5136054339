"""The web application: its routes, its static files, and how a failure is told."""

import mimetypes
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles

from finename.errors import FinenameError
from finename.review.desk import Desk, NotReadyError
from finename.review.guard import Guard
from finename.review.once import Once
from finename.review.routes import (
    agreement,
    answers,
    classes,
    empties,
    evidence,
    moves,
    photos,
    queue,
    spot_check,
    state,
)

_STATIC = Path(__file__).with_name("static")


def review_app(desk: Desk, token: str) -> Guard:
    # The registry of Windows may call scripts plain text, which a browser refuses to run.
    mimetypes.add_type("text/javascript", ".js")
    app = FastAPI(openapi_url=None)
    app.state.desk = desk
    views = (classes, photos, evidence, queue, moves, empties, spot_check, agreement)
    for routes in (answers, state, *views):
        app.include_router(routes.router, prefix="/api")
    app.mount("/static", StaticFiles(directory=_STATIC))
    app.add_route("/", lambda request: FileResponse(_STATIC / "index.html"))
    app.add_exception_handler(FinenameError, _refused)
    app.add_exception_handler(RequestValidationError, _malformed)
    return Guard(Once(app), token)


async def _refused(request: Request, error: Exception) -> JSONResponse:
    sentence = str(error).encode(errors="replace").decode()
    return JSONResponse({"detail": sentence}, 503 if isinstance(error, NotReadyError) else 400)


async def _malformed(request: Request, error: Exception) -> JSONResponse:
    return JSONResponse({"detail": "The server cannot read that request."}, 422)
