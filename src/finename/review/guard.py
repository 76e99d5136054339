"""Keeps out other users of the machine, and other sites in the user's browser."""

import re
import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# Any port, so that an SSH tunnel works. A site that rebinds its own name to 127.0.0.1 fails here.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src 'self' blob: data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


class Guard:
    """The token travels in a header, since a cookie would go to every port of the machine."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app = app
        self._expected = f"Bearer {token}".encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        await (self._refusal(scope) or self._app)(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> JSONResponse | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        if not _LOOPBACK.fullmatch(host):
            return JSONResponse({"detail": "This page answers only at 127.0.0.1."}, 403)
        if headers.get("origin") not in (None, f"http://{host}"):
            return JSONResponse({"detail": "This page answers no other site."}, 403)
        # The page's own files hold nothing of the run.
        if scope["path"] == "/" or scope["path"].startswith("/static/"):
            return None
        if not secrets.compare_digest(headers.get("authorization", "").encode(), self._expected):
            return JSONResponse({"detail": "Open the address that finename review printed."}, 401)
        return None
