"""What the server does with answers once it has acknowledged them."""

import signal
import subprocess
import sys
from contextlib import closing, contextmanager, suppress
from http.client import HTTPException
from threading import Thread

import pytest
from as_a_user import command, rows
from toy_runs import toy_run

from finename import FinenameError, Progress
from finename.run.folder import Run
from review.served import Server, eventually, served

pytestmark = pytest.mark.slow

ONE_CROW = {"wren": ["wren"], "robin": ["robin"], "crow": ["rook", "jay"], "magpie": ["magpie"]}


@contextmanager
def in_a_process(toy):
    arguments = [sys.executable, "-m", "finename", "review", toy.run, "--no-browser"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(arguments, **pipes) as process:
        try:
            yield process, Server(process.stdout.readline().split()[-1], toy)
        finally:
            process.kill()


def test_a_kill_loses_no_acknowledged_answer(tmp_path):
    toy, acknowledged = toy_run(tmp_path), []
    with in_a_process(toy) as (process, server):

        def answer_until_it_dies():
            with suppress(OSError, HTTPException):
                for number in range(10**6):
                    server.label(["0000.jpg", "0001.jpg"], "chough", reviewer=str(number))
                    acknowledged.append(str(number))

        answering = Thread(target=answer_until_it_dies)
        answering.start()
        eventually(lambda: len(acknowledged) >= 20)
        process.kill()
        answering.join()

    assert rows(toy.run)["0000.jpg"]["label"] == "wren"
    stored = server.answers()
    assert all(stored[f"000{n}.jpg", each] == ["chough"] for each in acknowledged for n in (0, 1))
    with served(toy):
        eventually(lambda: rows(toy.run)["0000.jpg"]["label"] == "chough")


def test_stopping_writes_the_labels_and_logs_no_request(tmp_path):
    toy = toy_run(tmp_path)
    with in_a_process(toy) as (process, server):
        server.label(["0000.jpg"], 3)
        process.send_signal(signal.SIGTERM)
        out, err = process.communicate(timeout=120)

    assert process.returncode == 0, err
    assert rows(toy.run)["0000.jpg"]["label"] == "rook"
    assert server.token not in out + err
    assert "/api" not in out + err


def test_a_few_answers_teach_it_the_rest(serve):
    server = serve(found=ONE_CROW)
    jays = server.toy.files_of("jay")

    server.label(jays[:3], "jay")
    server.label(server.toy.files_of("rook")[:3], 3)

    eventually(lambda: not server.ask("state")["isLearning"])
    counts = {each["name"]: each["count"] for each in server.ask("classes")}
    assert (counts["crow"], counts["jay"]) == (8, 6)


def test_answers_are_stored_while_a_fit_runs_and_the_new_fit_is_noticed(server):
    with closing(Run(server.toy.run)) as run, run.fitting(Progress()):
        server.label(["0000.jpg"], 3)
        run.files.mark_missing(server.toy.files_of("magpie"))
        labels = run.fits.labels().items()
        run.fits.publish(run.fits.latest(), run.fits.classifier(), [], labels, {})

    eventually(lambda: server.ask("state")["fit"] == 2)
    eventually(lambda: not server.ask("state")["isLearning"])
    counts = {each["name"]: each["count"] for each in server.ask("classes")}
    assert counts == {"wren": 11, "robin": 10, "rook": 9, "jay": 6}


def test_a_discover_that_only_finds_a_file_renamed_is_noticed(tmp_path):
    toy = toy_run(tmp_path)
    with served(toy) as server:
        (toy.photos / "0000.jpg").rename(toy.photos / "first.jpg")
        command("discover", toy.photos, "--out", toy.run).succeeded()

        eventually(lambda: server.ask(f"photos/{server.digests['0000.jpg']}")["file"] != "0000.jpg")
        server.wait_for_vectors()
        server.label(["0000.jpg"], 3)
        assert server.ask("state")["fit"] == 1

    assert rows(toy.run)["first.jpg"]["label"] == "rook"


def test_a_rename_on_the_command_line_reaches_the_page(server):
    before = server.ask("state")["version"]

    command("rename", server.toy.run, "wren", "jenny").succeeded()

    assert server.ask("state")["version"] != before
    assert server.ask("classes")[0]["name"] == "jenny"


def test_without_vectors_it_says_so_and_still_stores_answers(tmp_path, monkeypatch):
    toy = toy_run(tmp_path)
    monkeypatch.setenv("FINENAME_CACHE", str(tmp_path / "empty-cache"))
    for photo in toy.photos.iterdir():
        photo.unlink()

    with pytest.raises(FinenameError, match="run discover"), served(toy) as server:  # noqa: PT012
        eventually(lambda: server.ask("state")["problem"])
        assert b"run discover" in server.request("/api/queue", {"skipped": []})[1]
        server.label(["0000.jpg"], 3)
        assert server.ask("classes/3")["count"] == 9
    assert rows(toy.run)["0000.jpg"]["label"] == "rook"
