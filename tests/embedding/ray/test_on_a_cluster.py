import shutil
from contextlib import contextmanager

import pytest

import finename
from finename import FinenameError, Progress
from finename.embedding.embedder import Embedder
from finename.models.cache import cache_folder
from finename.models.engine import Engine

READ_HERE = Embedder.read


class Watch(Progress):
    """Calls `after_first_batch` once some photos are saved, and counts the photos to read."""

    def __init__(self, after_first_batch=lambda: None):
        self._after_first_batch = after_first_batch
        self.to_read = self.read = 0

    @contextmanager
    def task(self, title, total):
        is_reading = title == "Reading photos"
        self.to_read += total if is_reading else 0
        yield self._count if is_reading else lambda steps: None

    def _count(self, steps):
        self.read += steps
        if self.read == steps:
            self._after_first_batch()


@pytest.fixture(scope="module")
def without_ray(many, tmp_path_factory):
    return finename.discover(many, tmp_path_factory.mktemp("local") / "run", device="cpu")


@pytest.fixture(autouse=True)
def _only_the_cluster_embeds(without_ray, cluster, tmp_path, monkeypatch):
    """The driver gets a cache of its own, with the converted models and no vectors."""
    if (converted := cache_folder() / "int8").is_dir():
        shutil.copytree(converted, tmp_path / "cache" / "int8")
    monkeypatch.setenv("FINENAME_CACHE", str(tmp_path / "cache"))
    monkeypatch.delattr(Embedder, "read")


@pytest.fixture
def few(many, tmp_path):
    """A batch and a bit."""
    (tmp_path / "few").mkdir()
    for photo in sorted(many.iterdir())[:20]:
        shutil.copy(photo, tmp_path / "few")
    return tmp_path / "few"


def test_an_interrupted_run_keeps_its_batches(cluster, few, run, monkeypatch):
    def interrupt():
        raise KeyboardInterrupt

    first, second = Watch(interrupt), Watch()
    with pytest.raises(KeyboardInterrupt):
        finename.discover(few, run, ray=cluster.address, progress=first)
    monkeypatch.setattr(Embedder, "read", READ_HERE, raising=False)
    result = finename.discover(few, run, subjects="whole", device="cpu", progress=second)

    assert 0 < first.read < 20
    assert second.to_read == 20 - first.read
    assert len(result.labels) == 20


def test_predict_from_a_url_gives_the_same_labels(cluster, without_ray, few, monkeypatch):
    labels = finename.predict(without_ray.run, few.as_uri(), ray=cluster.address)
    monkeypatch.undo()
    assert labels == finename.predict(without_ray.run, few, device="cpu")


def test_workers_with_another_recipe_stop_the_run(cluster, few, run, monkeypatch):
    make = Engine.encoder

    def on_another_kind_of_machine(engine, checkpoint):
        encoder = make(engine, checkpoint)
        encoder.recipe = "int4"
        return encoder

    monkeypatch.setattr(Engine, "encoder", on_another_kind_of_machine)
    watch = Watch()
    with pytest.raises(FinenameError, match=r"^On a Ray worker: .* as int4 on the driver[^\n]*$"):
        finename.discover(few, run, ray=cluster.address, progress=watch)
    assert watch.read == 0


def test_cuda_needs_a_worker_with_a_gpu(cluster, few, run):
    with pytest.raises(FinenameError, match="no worker with a GPU"):
        finename.discover(few, run, ray=cluster.address, device="cuda")


# Last, since it leaves the cluster a worker short.
def test_labels_are_the_same_though_a_worker_is_killed(cluster, without_ray, many, run):
    def kill_a_worker():
        cluster.remove_node(next(iter(cluster.worker_nodes)), allow_graceful=False)

    watch = Watch(kill_a_worker)
    result = finename.discover(many, run, ray=cluster.address, progress=watch)

    assert len(cluster.worker_nodes) == 1
    assert watch.read == len(result.labels)
    assert result.labels == without_ray.labels
    assert [label.file for label in result.labels if label.status == "failed"] == ["broken.jpg"]
