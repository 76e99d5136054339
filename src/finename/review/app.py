"""The web application: its routes, its static files, and how a failure is told."""

import asyncio
import mimetypes
from collections import defaultdict
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from finename.errors import FinenameError
from finename.review.guard import Guard
from finename.review.routes import (
    answers,
    classes,
    photos,
    queue,
    search,
    spot_check,
    state,
    suspects,
)
from finename.review.served_run import NotReadyError, ServedRun

_STATIC = Path(__file__).with_name("static")


def review_app(served: ServedRun, token: str) -> Guard:
    # The registry of Windows may call scripts plain text, which a browser refuses to run.
    mimetypes.add_type("text/javascript", ".js")
    app = FastAPI(openapi_url=None)
    app.state.served = served
    for routes in (answers, state, classes, photos, queue, search, spot_check, suspects):
        app.include_router(routes.router, prefix="/api")
    app.mount("/static", StaticFiles(directory=_STATIC))
    app.add_route("/", lambda request: FileResponse(_STATIC / "index.html"))
    app.add_exception_handler(FinenameError, _refused)
    app.add_exception_handler(RequestValidationError, _malformed)
    return Guard(_Once(app), token)


async def _refused(request: Request, error: Exception) -> JSONResponse:
    sentence = str(error).encode(errors="replace").decode()
    return JSONResponse({"detail": sentence}, 503 if isinstance(error, NotReadyError) else 400)


async def _malformed(request: Request, error: Exception) -> JSONResponse:
    return JSONResponse({"detail": "The server cannot read that request."}, 422)


class _Once:
    """Stores only once an answer that is sent again because its reply was lost.

    A request with the `Idempotency-Key` of one that succeeded gets that one's reply.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._replies: dict[str, list[Message]] = {}
        # The first request may still be at work when the second comes.
        self._turns = defaultdict[str, asyncio.Lock](asyncio.Lock)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if key := Headers(scope=scope).get("idempotency-key"):
            async with self._turns[key]:
                reply = self._replies.get(key) or await self._first_reply(key, scope, receive)
            for message in reply:
                await send(message)
        else:
            await self._app(scope, receive, send)

    async def _first_reply(self, key: str, scope: Scope, receive: Receive) -> list[Message]:
        reply: list[Message] = []

        async def keep(message: Message) -> None:
            reply.append(message)

        await self._app(scope, receive, keep)
        if reply[0]["status"] == 200:
            self._replies[key] = reply
        return reply
