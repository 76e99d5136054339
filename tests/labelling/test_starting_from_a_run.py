import shutil
from pathlib import Path

import pytest
from as_a_user import command, rows, table
from toy_runs import toy_run

import finename
from finename.labelling.fitters.inheriting import Inheritance


@pytest.fixture
def reviewed(photos, tmp_path):
    """A run without the rocket and the second motorcycle, whose photos have gone."""
    for file in ("rocket.jpg", "motorcycle_right.png"):
        (photos / file).unlink()
    old = finename.discover(photos, tmp_path / "old").run
    answers = tmp_path / "answers.csv"
    answers.write_text("file,label\nmotorcycle_left.png,Old Faithful\n", encoding="utf-8")
    command("answers", old, "--import", answers).succeeded()
    command("rename", old, rows(old)["chelsea.png"]["class_id"], "Chelsea").succeeded()
    shutil.rmtree(photos)
    return old


def test_answers_and_names_carry_over_and_new_kinds_are_found(reviewed, samples, sample_run, run):
    before = rows(reviewed)

    command(
        "discover", samples, "--out", run, "--from", reviewed / "classifier.safetensors"
    ).succeeded()

    now = rows(run)
    assert now["motorcycle_right.png"]["label"] == "Old Faithful"
    assert now["chelsea.png"]["label"] == "Chelsea"
    assert now["chelsea.png"]["class_id"] == before["chelsea.png"]["class_id"]
    assert now["rocket.jpg"]["label"] == rows(sample_run.run)["rocket.jpg"]["label"]
    assert not any(row["reviewed_by"] for row in now.values())


def test_a_run_keeps_and_hands_on_what_it_started_from(reviewed, samples, tmp_path, run):
    folder = shutil.copytree(samples, tmp_path / "next", ignore=shutil.ignore_patterns("motor*"))
    finename.discover(folder, run, from_run=reviewed)
    shutil.rmtree(reviewed)
    third = finename.discover(samples, tmp_path / "third", from_run=run).run
    shutil.copy(samples / "motorcycle_right.png", folder)

    finename.discover(folder, run)

    for each in (run, third):
        assert rows(each)["motorcycle_right.png"]["label"] == "Old Faithful"


def test_a_corrected_photo_is_handed_on_under_its_answer_alone(tmp_path):
    toy = toy_run(tmp_path, {"wren": 7, "robin": 6})
    with finename.load(toy.run) as old:
        old.answer({toy.files_of("wren")[0]: "Rex"})

    examples = Inheritance.of(toy.run, finename.Progress()).examples

    assert len({*zip(map(bytes, examples.vectors), examples.class_ids, strict=True)}) == 13


def test_a_refit_keeps_the_encoders_of_the_run_that_it_started_from(samples, tmp_path, run):
    paths = [samples / file for file in ("chelsea.png", "coffee.png")]
    old = finename.discover(paths, tmp_path / "old", method="findr", views=0, names=["cat", "cup"])
    command("rename", old.run, old.labels[0].class_id, "Chelsea").succeeded()
    finename.discover(paths, run, from_run=old.run, views=0)

    again = finename.discover(paths, run, from_run=old.run, views=0, refit=True)

    assert again.labels[0].label == "Chelsea"


def test_a_bad_start_is_refused_and_changes_nothing(sample_run, samples, finished_run, tmp_path):
    def refusal(out, *options):
        return command("discover", samples, "--out", out, "--from", *options).refusal()

    before = table(finished_run / "labels.csv")
    assert "starts a new run" in refusal(finished_run, sample_run.run)
    assert "neither a run" in refusal(tmp_path / "new", samples)
    assert "--method default" in refusal(tmp_path / "new", sample_run.run, "--method", "findr")
    assert not Path(tmp_path / "new").exists()
    assert table(finished_run / "labels.csv") == before
