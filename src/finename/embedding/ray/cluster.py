"""A running Ray cluster: joining it, and how many actors to ask it for."""

import logging
import os
import socket
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from typing import NamedTuple
from urllib.parse import urlsplit

from finename.errors import FinenameError, first_clause

_CONNECT_SECONDS = 5
# Every HTTP/2 server, as Ray's head is, answers this greeting with a SETTINGS frame.
_GREETING = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + bytes([0, 0, 0, 4, 0, 0, 0, 0, 0])
_FRAME_TYPE, _SETTINGS = slice(3, 4), b"\x04"

# Each actor holds a copy of the models, so few large ones save memory. Small ones pack better.
_MOST_CORES = 4
# A GPU waits for decoding unless many cores feed it.
_MOST_CORES_A_GPU = 16
# A batch is the work that a dead worker loses: some seconds of it.
_PHOTOS_A_CORE, _PHOTOS_A_GPU = 16, 256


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


class Pool(NamedTuple):
    actors: int
    # Of each actor.
    cores: int
    gpus: int

    @property
    def batch_size(self) -> int:
        return _PHOTOS_A_GPU if self.gpus else _PHOTOS_A_CORE * self.cores


def fit_pool(nodes: Sequence[Mapping[str, float]], *, on_gpus: bool) -> Pool:
    """Fill `nodes`, each given by its Ray resources, with actors of one size."""
    sizes = [(int(node.get("CPU", 0)), int(node.get("GPU", 0))) for node in nodes]
    usable = [(cpus, gpus) for cpus, gpus in sizes if cpus and (gpus or not on_gpus)]
    if not usable:
        lack = "a GPU, which --device cuda asks for" if on_gpus else "a CPU to give"
        raise FinenameError(f"The Ray cluster has no worker with {lack}.")
    if on_gpus:
        cores = min(_MOST_CORES_A_GPU, *(max(1, cpus // gpus) for cpus, gpus in usable))
        return Pool(sum(min(gpus, cpus // cores) for cpus, gpus in usable), cores, gpus=1)
    # The size that leaves the fewest processors idle, and the larger of equals.
    cores = max(
        range(1, _MOST_CORES + 1),
        key=lambda size: (sum(cpus - cpus % size for cpus, _ in usable), size),
    )
    return Pool(sum(cpus // cores for cpus, _ in usable), cores, gpus=0)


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
