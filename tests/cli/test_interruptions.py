"""Killed, or started twice: the labels come out the same, and no reply is paid for again."""

import signal
import threading

import pytest
from as_a_user import Process, Watcher, rows
from PIL import Image
from scripted_endpoint import DROP, ScriptedEndpoint
from scripted_expert import asking, expert, flags

import finename
from finename.machine import cores

pytestmark = pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="there is no SIGKILL here")

DIE_AFTER_ONE_BATCH = """
import contextlib, os, signal, sys
import finename

class Fatal(finename.Progress):
    @contextlib.contextmanager
    def task(self, title, total):
        yield lambda steps: steps and os.kill(os.getpid(), signal.SIGKILL)

finename.discover(*sys.argv[1:], device="cpu", subjects="whole", progress=Fatal())
"""

DIE_WHILE_PUBLISHING = """
import os, signal, sqlite3

def watch(statement):
    if "INTO labels" in statement:
        os.kill(os.getpid(), signal.SIGKILL)

def connect(*arguments, real=sqlite3.connect, **options):
    connection = real(*arguments, **options)
    connection.set_trace_callback(watch)
    return connection

sqlite3.connect = connect
"""


def test_killed_while_reading_it_reads_only_the_rest(samples, run, own_cache, tmp_path):
    photos, count = tmp_path / "crops", 16 * cores() + 4  # A little over one batch.
    photos.mkdir()
    for number in range(count):
        with Image.open(samples / ("flower.jpg", "rocket.jpg")[number % 2]) as image:
            image.crop((number % 200, number // 200, 640, 427)).save(photos / f"{number}.jpg")

    killed = Process(photos, run, prelude=DIE_AFTER_ONE_BATCH).finish()
    assert killed.status == -signal.SIGKILL, killed.err
    # Otherwise the kill would come while the files are listed, before any is embedded.
    watcher, settings = Watcher(), {"device": "cpu", "subjects": "whole"}
    resumed = finename.discover(photos, run, progress=watcher, **settings)

    assert 0 < watcher.tasks["Reading photos"] < count
    assert resumed.labels == finename.discover(photos, tmp_path / "whole", **settings).labels


def test_killed_during_calls_it_repeats_only_the_call_in_flight(samples, run, server, tmp_path):
    whole = finename.discover(samples, tmp_path / "whole", concurrency=1, **asking(server))
    uninterrupted = [request.body for request in server.requests]

    def kill(request):
        process.kill()
        return DROP

    with ScriptedEndpoint([expert, expert, expert, kill, expert]) as fatal:
        process = Process("discover", samples, "--out", run, "--concurrency", 1, *flags(fatal))
        assert process.finish().status == -signal.SIGKILL
        resumed = finename.discover(samples, run, concurrency=1, **asking(fatal))

    assert [request.body for request in fatal.requests] == uninterrupted[:4] + uninterrupted[3:]
    assert (resumed.labels, resumed.lmm_calls) == (whole.labels, whole.lmm_calls)


def test_killed_while_publishing_a_fit_it_keeps_the_one_before(photos, sample_run, finished_run):
    predicted = finename.predict(finished_run, photos)

    killed = Process(
        "discover", photos, "--out", finished_run, "--about", "cats", prelude=DIE_WHILE_PUBLISHING
    ).finish()

    assert killed.status == -signal.SIGKILL, killed.err
    assert finename.predict(finished_run, photos) == predicted
    assert finename.discover(photos, finished_run).labels == sample_run.labels


def test_a_second_process_waits_for_the_first_and_pays_for_nothing(samples, sample_run, run):
    first_is_asking, second_is_waiting = threading.Event(), threading.Event()

    def hold(request):
        first_is_asking.set()
        second_is_waiting.wait(300)
        return expert

    with ScriptedEndpoint([hold, expert]) as server:
        arguments = ("discover", samples, "--out", run, *flags(server))
        first = Process(*arguments)
        try:
            assert first_is_asking.wait(300)
            second = Process(*arguments)
            note = second.first_note()
        finally:
            second_is_waiting.set()
            first.finish().succeeded()

        assert "nothing changed" in second.finish().succeeded().out
    assert "this one waits" in note
    assert len({str(request.body) for request in server.requests}) == len(server.requests)
    assert len(rows(run)) == 10
