import os
import shutil
import socket
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import hypothesis
import pytest
from as_a_user import lacking
from scripted_endpoint import ScriptedEndpoint
from scripted_expert import expert
from tiny_models import save_tiny_clip

import finename
from finename.samples import sample_photos

# Each of pytest's workers has a core, and threads that wait for each other would waste it.
if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ.setdefault("OMP_NUM_THREADS", "1")

# The same examples everywhere, and no verdict that depends on the machine's speed.
hypothesis.settings.load_profile("ci")

# Each of these brings a real model, a browser or a cluster with it.
_SLOW_FIXTURES = {"samples", "tiny_clip", "clip", "tab", "browser", "cluster"}


def pytest_collection_modifyitems(items):
    for item in items:
        if not _SLOW_FIXTURES.isdisjoint(item.fixturenames):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session", autouse=True)
def shared_cache(tmp_path_factory):
    """One cache for every test, so that models are converted once, and never the user's own."""
    folder = tmp_path_factory.mktemp("cache")
    if converted := os.environ.get("FINENAME_TEST_INT8"):
        shutil.copytree(converted, folder / "int8")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FINENAME_CACHE", str(folder))
        for name in [name for name in os.environ if name.endswith("_API_KEY")]:
            patch.delenv(name)
        yield folder
    shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture(scope="session")
def samples(tmp_path_factory):
    """A folder of the ten sample photos, which no test may change."""
    folder = tmp_path_factory.mktemp("samples")
    for sample in sample_photos():
        shutil.copy2(sample, folder)
    return folder


@pytest.fixture(scope="session")
def sample_run(samples, tmp_path_factory):
    """The result of a plain `discover` on `samples`, whose run no test may change."""
    return finename.discover(samples, tmp_path_factory.mktemp("sample-run"))


@pytest.fixture
def photos(samples, tmp_path):
    """The test's own copy of `samples`."""
    return shutil.copytree(samples, tmp_path / "photos")


@pytest.fixture
def run(tmp_path):
    """Where the test's run goes. Nothing is there yet."""
    return tmp_path / "run"


@pytest.fixture
def finished_run(sample_run, run):
    """The test's own copy of the folder of `sample_run`."""
    return shutil.copytree(sample_run.run, run)


@pytest.fixture(scope="session")
def tiny_clip(tmp_path_factory):
    """A real checkpoint with random weights, which no test may change."""
    return save_tiny_clip(tmp_path_factory.mktemp("models") / "clip", seed=0)


@pytest.fixture
def server():
    """An LMM's endpoint that knows the sample photos by sight."""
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
        shutil.copytree(shared_cache / "int8", folder / "int8", copy_function=os.link)
    monkeypatch.setenv("FINENAME_CACHE", str(folder))
    yield folder
    shutil.rmtree(folder)


@pytest.fixture
def exiftool():
    if not shutil.which("exiftool"):
        lacking("exiftool is not installed")

    def run(*arguments):
        return subprocess.run(["exiftool", *arguments], capture_output=True, check=True).stdout

    return run
