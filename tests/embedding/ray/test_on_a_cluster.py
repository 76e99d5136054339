import shutil
from contextlib import contextmanager

import pytest
from as_a_user import table
from real_photos import real_set

import finename
from finename import FinenameError, Progress
from finename.embedding.embedder import Embedder
from finename.models import defaults
from finename.models.cache import cache_folder
from finename.models.engine import Engine
from finename.samples import sample_photos
from finename.subjects import detection, motion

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

    def on_another_kind_of_machine(engine, checkpoint, like):
        encoder = make(engine, checkpoint, like)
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


def test_subjects_are_found_there_as_they_are_here(cluster, tmp_path, monkeypatch):
    rainforest, traps = real_set("rainforest"), tmp_path / "traps"
    stations = {"8": "north", "32": "north", "40": "south"}
    for row in table(rainforest / "labels.csv"):
        if station := stations.get(row["sequence"]):
            (traps / station).mkdir(parents=True, exist_ok=True)
            shutil.copy(rainforest / row["file"], traps / station)
    (traps / "phone").mkdir()
    for photo in sample_photos()[:3]:
        shutil.copy(photo, traps / "phone")

    def only_on_the_cluster(*arguments, **keywords):
        raise AssertionError("the driver searched")

    monkeypatch.setattr(motion, "search_stretch", only_on_the_cluster)
    monkeypatch.setattr(detection, "in_threads", only_on_the_cluster)
    there = finename.discover(traps, tmp_path / "there", subjects="find", ray=cluster.address)
    monkeypatch.undo()
    here = finename.discover(traps, tmp_path / "here", subjects="find", device="cpu")

    subjects = table(there.run / "subjects.csv")
    assert {"motion", defaults.DETECTOR} <= {row["found_by"] for row in subjects}
    assert subjects == table(here.run / "subjects.csv")
    assert there.labels == here.labels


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
