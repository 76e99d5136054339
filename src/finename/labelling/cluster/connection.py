"""Joining a running Ray cluster, quietly, or saying at once why not."""

import logging
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from urllib.parse import urlsplit

from finename.errors import FinenameError, first_clause

_CONNECT_SECONDS = 5
# Every HTTP/2 server, as Ray's head is, answers this greeting with a SETTINGS frame.
_GREETING = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + bytes([0, 0, 0, 4, 0, 0, 0, 0, 0])
_FRAME_TYPE, _SETTINGS = slice(3, 4), b"\x04"


def check_cluster(address: str) -> None:
    """Ray itself would retry a wrong address for minutes, and print a warning each time."""
    if not all(map(find_spec, ("ray", "pyarrow", "pandas"))):
        raise FinenameError("--ray needs the ray extra: pip install 'finename[ray]'.")
    try:
        with socket.create_connection(_host_and_port(address), _CONNECT_SECONDS) as connection:
            if os.environ.get("RAY_USE_TLS", "0").lower() in ("1", "true"):
                return
            connection.sendall(_GREETING)
            with connection.makefile("rb") as answer:
                is_ray = answer.read(4)[_FRAME_TYPE] == _SETTINGS
    except (OSError, UnicodeError) as error:
        reason = getattr(error, "strerror", None) or first_clause(error)
        raise FinenameError(f"No Ray cluster answers at {address} ({reason}).") from error
    if not is_ray:
        raise FinenameError(
            f"What answers at {address} is not a Ray cluster: give the address that "
            "`ray start --head` printed, whose port is usually 6379."
        )


@contextmanager
def connected(address: str) -> Iterator[None]:
    """A connection that the calling program has made already is used, and left open."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    import ray

    if ray.is_initialized():
        yield
        return
    _keep_off_the_terminal()
    try:
        ray.init(
            address, include_dashboard=False, log_to_driver=False, logging_level=logging.CRITICAL
        )
    except Exception as error:  # Versions, tokens and missing nodes each fail in their own way.
        ray.shutdown()
        raise FinenameError(
            f"Cannot join the Ray cluster at {address} from this machine ({first_clause(error)})."
        ) from error
    try:
        yield
    finally:
        ray.shutdown()


def _keep_off_the_terminal() -> None:
    """Ray's messages would break into the progress display. Its log files still get them."""
    import ray.data

    for handler in logging.getLogger("ray.data").handlers:
        if isinstance(handler, logging.StreamHandler):
            handler.setLevel(logging.CRITICAL)
    # No public switch stops the page of state that is printed for each node that dies.
    ray._private.worker._worker_logs_enabled = False


def _host_and_port(address: str) -> tuple[str, int]:
    try:
        parts = urlsplit(f"//{address}")
        if parts.hostname and parts.port and parts.netloc == address and "@" not in address:
            return parts.hostname, parts.port
    except ValueError:
        pass
    raise FinenameError(
        f"--ray takes the head node's HOST:PORT, such as head:6379, not {address!r}."
    )
