"""Every command on a run that cannot be changed, as on an archive's drive."""

import ctypes
import os
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from as_a_user import command, contents, table
from PIL import Image
from toy_runs import toy_run

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's permissions")
LMM = ("--lmm", "any", "--lmm-url", "http://127.0.0.1:1/v1")


def without_privilege(*arguments):
    """Permissions do not bind root, until a thread gives up its own capabilities."""

    def work():
        header, none = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
        assert os.getuid() or ctypes.CDLL(None).capset(header, none) == 0
        return command(*arguments)

    with ThreadPoolExecutor(1) as thread:
        return thread.submit(work).result()


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    folder = tmp_path_factory.mktemp("archive")
    toy_run(folder)
    quiz = ("--truth", folder / "truth.csv", "--negatives", "random", "--output", folder / "q.tsv")
    command("quiz", "build", folder / "photos", *quiz).succeeded()
    paths = [folder, *folder.rglob("*")]
    for path in paths:
        path.chmod(0o555)
    yield folder
    for path in paths:
        path.chmod(0o755)


@pytest.mark.parametrize(
    "arguments",
    [
        ("discover", "photos", "--out", "run"),
        ("discover", "photos", "--out", "new"),
        ("learn", "photos", "--truth", "truth.csv", "--out", "run"),
        ("review", "run", "--no-browser"),
        ("rename", "run", "wren", "dunnock"),
        ("merge", "run", "wren", "--into", "robin"),
        ("answers", "run", "--import", "truth.csv"),
        ("answers", "run", "--output", "run/said.csv"),
        ("audit", "run"),
        ("audit", "run", "--draw", 5),
        ("audit", "run", "--answers", "truth.csv"),
        ("audit", "run/labels.csv"),
        ("explain", "run", "0000.jpg", "--output", "run/why.html"),
        ("explain", "run", "0000.jpg", "--output", "{out}.html", *LMM),
        ("export", "run", "--format", "coco", "--output", "run/coco.json"),
        ("export", "run", "--format", "folders", "--output", "sorted"),
        ("export", "run", "--format", "folders", "--output", "{out}", "--test-share", 0.2),
        ("quiz", "build", "photos", "--truth", "truth.csv", "--output", "other.tsv"),
        ("quiz", "run", "q.tsv", *LMM),
        ("quiz", "score", "q.any.replies"),
    ],
    ids=lambda arguments: " ".join(map(str, arguments[:6])),
)
def test_a_command_that_must_write_says_so_before_any_work(
    archive, arguments, tmp_path, monkeypatch
):
    monkeypatch.chdir(archive)

    outcome = without_privilege(*(str(each).format(out=tmp_path / "out") for each in arguments))

    assert " is read-only" in outcome.refusal()
    assert (outcome.out, len(outcome.err.splitlines())) == ("", 1)


@pytest.mark.parametrize(
    "arguments",
    [
        ("audit", "run", "--truth", "truth.csv", "--out", "{out}"),
        ("answers", "run", "--output", "{out}.csv"),
        ("answers", "run", "--import", "truth.csv", "--dry-run"),
        ("discover", "photos", "--out", "run", "--dry-run"),
        ("export", "run", "--format", "coco", "--output", "{out}.json"),
        ("export", "run", "--format", "folders", "--output", "{out}"),
        ("quiz", "run", "q.tsv", *LMM, "--max-calls", 0),
    ],
    ids=lambda arguments: " ".join(map(str, arguments[:5])),
)
def test_a_command_that_only_reads_works(archive, arguments, tmp_path, monkeypatch):
    monkeypatch.chdir(archive)

    typed = (str(each).format(out=tmp_path / "out") for each in arguments)
    without_privilege(*typed).succeeded()

    assert any(tmp_path.iterdir()) == any("{out}" in str(each) for each in arguments)


@pytest.mark.slow
def test_a_photo_from_elsewhere_is_labelled_and_explained(finished_run, samples, tmp_path):
    finished_run.chmod(0o555)
    new, page = tmp_path / "new" / "turned.jpg", tmp_path / "why.html"
    new.parent.mkdir()
    Image.open(samples / "china.jpg").rotate(5).save(new)

    predict = ("predict", finished_run, new.parent, "--output", tmp_path / "new.csv")
    without_privilege(*predict).succeeded()
    said = without_privilege("explain", finished_run, new, "--output", page).succeeded().out

    (row,) = table(tmp_path / "new.csv")
    assert f"turned.jpg: {row['label']}, and not" in said
    assert row["label"] in page.read_text(encoding="utf-8")


def test_a_read_only_database_in_a_folder_that_is_not(tmp_path):
    run = toy_run(tmp_path).run
    (run / "finename.sqlite").chmod(0o444)
    before = contents(run)

    assert " is read-only" in without_privilege("rename", run, "wren", "dunnock").refusal()
    export = ("export", run, "--format", "coco", "--output", tmp_path / "coco.json")
    without_privilege(*export).succeeded()
    assert contents(run) == before
    without_privilege("audit", run).succeeded()
