import shutil
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from end_to_end.scripted_expert import expert
from scripted_endpoint import ScriptedEndpoint


@pytest.fixture
def server():
    with ScriptedEndpoint(expert) as endpoint:
        yield endpoint


@pytest.fixture
def dead_url():
    """A port that the test holds, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


class _NotFound(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_error(404)

    do_HEAD = do_GET  # noqa: N815


@pytest.fixture
def empty_hub():
    """The URL of a model hub that has no models."""
    with HTTPServer(("127.0.0.1", 0), _NotFound) as hub:
        threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{hub.server_port}"
        hub.shutdown()


@pytest.fixture
def own_cache(sample_run, shared_cache, tmp_path, monkeypatch):
    """A cache with the converted models in it, and no vectors."""
    folder = tmp_path / "cache"
    folder.mkdir()
    if (shared_cache / "int8").exists():
        shutil.copytree(shared_cache / "int8", folder / "int8")
    monkeypatch.setenv("FINENAME_CACHE", str(folder))
    yield folder
    shutil.rmtree(folder)
