"""`discover` with a real LMM. It is too small to name well, so only the plumbing is judged."""

import json
import shutil

import pytest
from as_a_user import command, rows, summary
from served_lmm import MODEL, served_lmm

pytestmark = pytest.mark.slow


@pytest.fixture
def cat(samples, tmp_path):
    (tmp_path / "cat").mkdir()
    shutil.copy(samples / "chelsea.png", tmp_path / "cat")
    return tmp_path / "cat"


def assert_named_by_the_model(run, calls):
    (recorded,) = map(json.loads, (run / "replies.jsonl").read_bytes().splitlines())
    assert recorded["reply"].strip()
    assert summary(run)["lmm_calls"] == calls
    assert "cat" in rows(run)["chelsea.png"]["label"].lower()


def test_through_a_real_server(cat, run):
    with served_lmm() as url:
        options = ["--lmm", MODEL, "--lmm-url", url, "--prompt", "bare"]
        command("discover", cat, "--out", run, *options).succeeded()

    assert_named_by_the_model(run, calls=1)
    command("discover", cat, "--out", run, "--refit", *options).succeeded()  # From stored replies.


def test_through_a_model_on_this_machine(cat, run):
    command("discover", cat, "--out", run, "--lmm", MODEL).succeeded()

    assert_named_by_the_model(run, calls=2)
