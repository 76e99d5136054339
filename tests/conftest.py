import os
import shutil

import pytest

import finename
from finename.samples import sample_photos

# Each of pytest's workers has a core, and threads that wait for each other would waste it.
if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ.setdefault("OMP_NUM_THREADS", "1")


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
