"""Runs the review page on this machine."""

import os
import secrets
import socket
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from threading import Thread

import uvicorn

from finename.errors import FinenameError
from finename.progress import Progress
from finename.review.app import review_app
from finename.review.desk import Desk
from finename.review.learner import Learner

_HOST = "127.0.0.1"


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
        listener = stack.enter_context(listen(port))
        learner = Learner(run, photos, progress)
        stack.callback(learner.finish)
        desk = stack.enter_context(closing(Desk(learner, reviewer)))
        server = uvicorn.Server(
            uvicorn.Config(
                review_app(desk, token),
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
