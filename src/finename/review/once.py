"""An answer that is sent again, because its reply was lost, is stored only once."""

import asyncio
from collections import defaultdict

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send


class Once:
    """A request with the `Idempotency-Key` of one that succeeded gets that one's reply."""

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
