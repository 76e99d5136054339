"""Refusals, sizes and imports, none of which needs Ray to run."""

import socket
import subprocess
import sys
import threading
from importlib.metadata import version

import pytest

import finename
from finename import FinenameError, machine
from finename.embedding.ray.cluster import Pool, fit_pool
from finename.embedding.ray.driver import check_worker_sees
from finename.embedding.ray.worker import Assignment, ModelKind, Task, Worker
from finename.models import hub
from finename.photos.folder import open_folder


@pytest.fixture
def port():
    """A socket of the test's own, on which nothing listens yet."""
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield bound


def address_of(port):
    return f"127.0.0.1:{port.getsockname()[1]}"


def test_an_address_where_nothing_answers_leaves_no_run(port, samples, run):
    with pytest.raises(FinenameError, match=r"^No Ray cluster answers at 127.0.0.1:\d+ \(.*\)\.$"):
        finename.discover(samples, run, ray=address_of(port))
    assert not run.exists()


def test_a_web_server_is_not_taken_for_a_cluster(port, samples, run):
    def answer():
        with port.accept()[0] as connection:
            connection.recv(1024)
            connection.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")

    port.listen()
    threading.Thread(target=answer, daemon=True).start()
    with pytest.raises(FinenameError, match="is not a Ray cluster"):
        finename.discover(samples, run, ray=address_of(port))


@pytest.mark.parametrize("address", ["", "local", "ray://127.0.0.1:1", "127.0.0.1:x", "[::1"])
def test_an_address_is_a_host_and_a_port(address, samples, run):
    with pytest.raises(FinenameError, match="HOST:PORT"):
        finename.discover(samples, run, ray=address)


def test_the_missing_extra_is_named(port, samples, run, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(FinenameError, match=r"finename\[ray\]"):
        finename.discover(samples, run, ray=address_of(port))


def test_ray_chooses_the_card(port, samples, run):
    with pytest.raises(FinenameError, match="must be cpu or cuda"):
        finename.discover(samples, run, ray=address_of(port), device="cuda:1")


@pytest.mark.parametrize(
    ("nodes", "on_gpus", "pool"),
    [
        ([{}, {"CPU": 1}, {"CPU": 1}], False, Pool(2, 1, 0)),
        ([{"CPU": 16}, {"CPU": 8, "GPU": 1}], False, Pool(6, 4, 0)),
        ([{"CPU": 6}, {"CPU": 4}], False, Pool(5, 2, 0)),
        ([{"CPU": 4}, {"CPU": 16, "GPU": 2}, {"CPU": 12, "GPU": 1}], True, Pool(3, 8, 1)),
    ],
)
def test_actors_fill_the_nodes(nodes, on_gpus, pool):
    assert fit_pool(nodes, on_gpus=on_gpus) == pool


def test_a_share_limits_the_cores(monkeypatch):
    monkeypatch.setattr(machine, "_share", None)
    machine.limit_cores(1)
    assert machine.cores() == 1


def worker_in(location, release=None):
    return Worker(Assignment(str(location), "cpu", True, 1, release or version("finename")))


def listing(folder):
    files = folder.scan()
    return Task(Worker.list_files, (files,), files[0])


def test_a_worker_refuses_other_weights(samples, tmp_path, monkeypatch):
    monkeypatch.setattr(hub, "find", lambda model, revision: hub.Checkpoint(model, tmp_path, "old"))
    with pytest.raises(FinenameError, match="other weights"):
        worker_in(samples).propose(ModelKind("mine", "new", "fp32"), "full", [])


def test_a_worker_refuses_another_version(samples):
    assert "install the same" in str(worker_in(samples, "0").outcome(listing(open_folder(samples))))


def test_a_worker_without_the_mount_stops_the_run(samples, tmp_path):
    folder, unmounted = open_folder(samples), open_folder(tmp_path)
    done = worker_in(tmp_path).outcome(listing(folder))
    with pytest.raises(FinenameError, match="cannot see the photos"):
        check_worker_sees(folder, done)
    check_worker_sees(unmounted, done)  # Gone for the driver too: ordinary failures.


def test_a_plain_run_imports_neither_ray_nor_fsspec(samples, finished_run):
    script = (
        "import sys, finename, finename.cli; finename.discover(*sys.argv[1:]);"
        "assert not {'ray', 'fsspec'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", script, samples, finished_run], check=True)
