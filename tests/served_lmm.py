"""A real chat-completions server for tests: `transformers serve`, with a tiny real model."""

import http.client
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from finename.models.hub import fetch

MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"
_STARTUP_SECONDS = 300


@contextmanager
def served_lmm() -> Iterator[str]:
    """Serve `MODEL` on a free loopback port, yield its base URL, and stop it whatever happens."""
    fetch(MODEL)  # so that the server itself needs no network
    port = _free_port()
    command = [sys.executable, "-m", "transformers.cli.transformers", "serve", MODEL]
    command += ["--host", "127.0.0.1", "--port", str(port), "--device", "cpu", "--dtype", "float32"]
    with tempfile.TemporaryFile() as log:
        server = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=subprocess.STDOUT,
            env=os.environ | {"HF_HUB_OFFLINE": "1"},
            start_new_session=True,
        )
        try:
            deadline = time.monotonic() + _STARTUP_SECONDS
            while not _is_healthy(port):
                if server.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    said = log.read().decode(errors="replace")[-4000:]
                    raise RuntimeError(f"transformers serve did not start:\n{said}")
                time.sleep(0.25)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            _stop(server)


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _is_healthy(port: int) -> bool:
    with (
        suppress(OSError),
        closing(http.client.HTTPConnection("127.0.0.1", port, timeout=5)) as web,
    ):
        web.request("GET", "/health")
        return web.getresponse().status == 200
    return False


def _stop(server: subprocess.Popen) -> None:
    """End the server and the child process that it runs the model in."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(server.pid)], check=False)
    else:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)
    server.wait()
