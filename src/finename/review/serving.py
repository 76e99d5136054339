"""Runs the review page on this machine."""

import os
import secrets
import socket
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from threading import Thread

import uvicorn

from finename.errors import FinenameError
from finename.progress import Progress
from finename.review.app import review_app
from finename.review.learner import Learner
from finename.review.served_run import ServedRun

_HOST = "127.0.0.1"
# Below those that systems give to outgoing connections.
_PORTS = range(20_000, 32_000)


@contextmanager
def serving(
    run: Path,
    progress: Progress,
    *,
    port: int = 0,
    reviewer: str | None = None,
    photos: str | None = None,
) -> Iterator[str]:
    """Gives the page's address. On the way out, the run's files are brought up to date."""
    token = secrets.token_urlsafe(24)
    with ExitStack() as stack:
        listener = stack.enter_context(listen(port) if port else _listen_as_before(run))
        learner = Learner(run, photos, progress)
        stack.callback(learner.finish)
        served = stack.enter_context(closing(ServedRun(learner, reviewer)))
        server = uvicorn.Server(
            uvicorn.Config(
                review_app(served, token),
                lifespan="off",
                ws="none",
                log_config=None,
                access_log=False,
                timeout_graceful_shutdown=5,
            )
        )
        thread = Thread(target=server.run, args=([listener],), name="server", daemon=True)
        # A browser sends no fragment, so the token reaches no log.
        address = f"http://{_HOST}:{listener.getsockname()[1]}/#token={token}"
        thread.start()
        try:
            yield address
        finally:
            server.should_exit = True
            thread.join()


def _listen_as_before(run: Path) -> socket.socket:
    """A browser keeps a tab's unsent answers by port, so a restart must come back to the same."""
    try:
        return listen(_PORTS[zlib.crc32(os.fsencode(run.resolve())) % len(_PORTS)])
    except FinenameError:
        return listen(0)


def listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server((_HOST, port))
    except OSError as error:
        raise FinenameError(
            f"Cannot listen on port {port} ({os.strerror(error.errno or 0)}): choose another "
            "--port."
        ) from error
    # Without it, the body of each reply waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
