import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest
import safetensors.numpy
from as_a_user import command, rows, table
from audit.audits import audit, worries, written
from toy_runs import toy_run, toy_survey

from finename import Progress
from finename.audit.spot_check import fit_sets
from finename.curation.curator import Curator
from finename.curation.spot_check import current_spot_check, draw_spot_check
from finename.labelling.opened import open_run
from finename.labelling.teaching import catch_up

KINDS = dict.fromkeys(["wren", "robin", "rook", "jay", "magpie"], 40)


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    return toy_run(tmp_path_factory.mktemp("toy"), KINDS, noise=6)


@pytest.fixture
def run(made, tmp_path):
    return shutil.copytree(made.run, tmp_path / "run")


@pytest.fixture
def opened(run):
    with open_run(run, Progress()) as opened:
        yield opened


@pytest.fixture
def ann(opened):
    return Curator(opened.run, "ann")


def answer_truly(made, opened, curator, digests, drawn="spot check"):
    for digest in digests:
        kind = made.truth[opened.photos.records[opened.photos.row_of[digest]].path]
        curator.label([digest], [curator.class_named(kind).id], drawn)


def filled(sheet, answer):
    cells = [(row["file"], answer(row)) for row in table(sheet)]
    return written(sheet, ["file", "answer"], cells)


def test_a_sheet_gives_an_interval_and_a_set_for_every_photo(made, run):
    command("audit", run, "--draw", 100).succeeded()
    sheet = run / "spot-check-1.csv"
    right = [row["label"] == made.truth[row["file"]] for row in table(sheet)]
    assert (run / "spot-check-1.html").read_text(encoding="utf-8").count("<img") == 100
    truth = made.truth
    filled(sheet, lambda row: "Yes" if row["label"] == truth[row["file"]] else truth[row["file"]])

    check = audit(run, "--answers", sheet, "--reviewer", "ann")["spot_check"]
    assert check["accuracy"]["low"] < check["accuracy"]["value"] == np.mean(right) < 1
    assert (check["answered"], check["stale"]) == (100, False)
    sets = {row["file"]: row["prediction_set"].split("; ") for row in table(run / "audit.csv")}
    assert np.mean([kind in sets[file] for file, kind in truth.items()]) > 0.8
    assert check["prediction_sets"]["mean_size"] == np.mean(list(map(len, sets.values())))
    assert all(rows(run)[row["file"]]["label"] == truth[row["file"]] for row in table(sheet))
    # The answers have mended what they found wrong, in a run of 200.
    mended, labels = (100 - sum(right)) / 200, check["labels_accuracy"]
    assert labels == pytest.approx({end: at + mended for end, at in check["accuracy"].items()})


def share_right(made, run):
    return np.mean([row["label"] == made.truth[file] for file, row in rows(run).items()])


@pytest.mark.parametrize("corrected", [0, 80, 200])
def test_a_check_of_every_photo_gives_the_accuracy_of_both_columns(
    made, opened, ann, run, corrected
):
    answer_truly(made, opened, ann, opened.photos.digests[:corrected], "chosen")
    command("audit", run, "--draw", 200).succeeded()
    sheet, before = run / "spot-check-1.csv", rows(run)
    assert all(row["label"] == before[row["file"]]["label"] for row in table(sheet))
    wrong = [file for file, row in before.items() if row["label"] != made.truth[file]]
    filled(sheet, lambda row: made.truth[row["file"]] if row["file"] in wrong else "yes")

    figures = audit(run, "--answers", sheet, "--reviewer", "bob")

    check = figures["spot_check"]
    machine = np.mean([row["machine_label"] == made.truth[file] for file, row in before.items()])
    assert set(check["labels_accuracy"].values()) == {share_right(made, run)} == {1}
    assert check["labels_found_wrong"] == len(wrong)
    assert check["accuracy"]["value"] == pytest.approx(machine)
    assert f"The machine alone had {machine:.1%}" in worries(figures)


def test_a_label_that_another_person_holds_to_is_not_taken_for_mended(opened, ann):
    ann.label(opened.photos.digests[:10], [2], "chosen")
    check = draw_spot_check(opened, 200, seed=0)
    bob = Curator(opened.run, "bob")
    bob.label_groups(zip(zip(check.waiting), zip(check.labels.tolist()), strict=True), "spot check")
    bob.label(opened.photos.digests[:10], [1], "spot check")
    assert current_spot_check(opened.run).accuracy == (1, 0.95, 1)


def test_a_draw_of_an_earlier_release_is_scored_with_the_corrections_before_it(opened, ann):
    draw = draw_spot_check(opened, 2, seed=0).draw
    first, second = draw.ranked[:, 0].tolist()
    after = ann.label(draw.digests[:1], [first % 5 + 1], "chosen")
    arrays = {name: getattr(draw, name) for name in ("ranked", "probabilities", "class_ids")}
    with closing(sqlite3.connect(opened.run.folder / "finename.sqlite")) as database, database:
        released = safetensors.numpy.save({k: np.ascontiguousarray(v) for k, v in arrays.items()})
        database.execute("UPDATE spot_checks SET after_action = ?, arrays = ?", (after, released))
    ann.label(draw.digests[:1], [first % 5 + 1], "spot check")
    ann.label(draw.digests[1:], [second], "spot check")

    check = current_spot_check(opened.run)
    assert (check.marks, check.machine_marks) == ([True, True], [False, True])
    assert check.draw.on_sheet.tolist() == [first, second]


def test_a_finished_check_is_kept_whatever_follows(made, opened, ann, run):
    def kept(figures):
        return [figures[key] for key in ("accuracy", "labels_accuracy", "answered")]

    command("audit", run, "--draw", 40).succeeded()
    sheet = filled(run / "spot-check-1.csv", lambda row: made.truth[row["file"]])
    finished = kept(audit(run, "--answers", sheet, "--reviewer", "ann")["spot_check"])
    answering = opened.run.answers.last_action()

    ann.merge([1, 2, 3, 4], 5)
    ann.undo(answering)
    filled(sheet, lambda _: "yes")
    again = command("audit", run, "--answers", sheet, "--reviewer", "bob").succeeded()
    assert "no answer changes its figures" in " ".join(again.out.split())
    assert kept(audit(run)["spot_check"]) == finished

    for _ in range(2):
        command("audit", run, "--draw", 200).succeeded()
    ann.label(opened.photos.digests[:150], [5], "spot check")
    figures = audit(run)
    assert list(map(kept, figures["spot_check"]["earlier"])) == [finished]
    assert "By a spot check of 40 random photos" in worries(figures)


def test_a_slip_can_be_undone_until_a_correction_follows(opened, ann):
    check = draw_spot_check(opened, 1, seed=0)
    label = int(check.labels[0])
    ann.undo(ann.label(check.waiting, [label % 5 + 1], "spot check"))
    ann.keep_apart(1, 2)
    ann.label(check.waiting, [label], "spot check")
    assert current_spot_check(opened.run).marks == [True]


@pytest.mark.parametrize("drawn", ["chosen", "spot check"])
def test_cannot_tell_leaves_an_earlier_correction(opened, ann, run, drawn):
    ann.label(opened.photos.digests, [ann.class_named("dodo").id], drawn)
    command("audit", run, "--draw", 2).succeeded()
    for answer in ("wren", "?"):
        sheet = filled(run / "spot-check-1.csv", lambda _: answer)  # noqa: B023
        check = audit(run, "--answers", sheet, "--reviewer", "ann")["spot_check"]
    assert check["labels_undecided"] == 2
    assert {(row["label"], row["status"]) for row in rows(run).values()} == {("dodo", "ok")}


def test_reading_a_sheet_again_takes_back_no_later_correction(opened, ann, run):
    command("audit", run, "--draw", 1).succeeded()
    (row,) = table(sheet := filled(run / "spot-check-1.csv", lambda _: "yes"))
    audit(run, "--answers", sheet, "--reviewer", "ann")
    ann.label(current_spot_check(opened.run).draw.digests, [ann.class_named("dodo").id], "chosen")
    catch_up(opened)
    audit(run, "--answers", sheet, "--reviewer", "ann")
    assert rows(run)[row["file"]]["label"] == "dodo"


def test_only_answers_given_through_the_draw_count(opened, ann):
    ann.label(opened.photos.digests, [1], "spot check")
    check = draw_spot_check(opened, 5, seed=0)
    (first, second, *_), label = check.waiting, int(check.labels[0])
    outside = next(digest for digest in opened.photos.digests if digest not in check.waiting)
    ann.label([first, outside], [label], "spot check")
    ann.label([first, second], [label % 5 + 1], "queue")
    ann.undo(ann.label([second], [1], "spot check"))
    now = current_spot_check(opened.run)
    assert (now.marks, now.waiting) == ([True], check.waiting[1:])


def test_photos_that_are_passed_over_or_unclear_widen_the_interval(opened, ann):
    check = draw_spot_check(opened, 200, seed=0)
    digests, labels = check.draw.digests, check.draw.ranked[:, 0].tolist()
    for label in set(labels):
        own = [d for d, each in zip(digests[4:], labels[4:], strict=True) if each == label]
        ann.label(own, [label], "spot check")
    ann.label([digests[1]], [], "spot check")
    ann.label([digests[2]], [labels[2], labels[2] % 5 + 1], "spot check")
    ann.label([digests[3]], [labels[3]], "spot check")
    Curator(opened.run, "bob").label([digests[3]], [labels[3] % 5 + 1], "spot check")
    now = current_spot_check(opened.run)
    assert now.marks[:5] == [None, None, None, None, True]
    assert now.accuracy == (1, 0.98, 1)
    assert fit_sets(now) is None


def test_a_later_fit_leaves_the_figure_and_marks_it_stale(made, opened, ann, run):
    answer_truly(made, opened, ann, draw_spot_check(opened, 30, seed=0).waiting)
    catch_up(opened)
    before = current_spot_check(opened.run)
    ann.label(opened.photos.digests[:100], [1], "chosen")
    catch_up(opened)
    figures = audit(run)
    assert not before.is_stale
    assert figures["spot_check"]["stale"]
    assert figures["spot_check"]["labels_accuracy"] == before.accuracy._asdict()
    assert "fitted again" in worries(figures)
    assert "prediction_set" not in table(run / "audit.csv")[0]


def test_a_label_stays_right_when_its_class_is_merged(opened, ann):
    check = draw_spot_check(opened, 1, seed=0)
    label = int(check.draw.ranked[0, 0])
    ann.merge([label], label % 5 + 1)
    ann.label(check.waiting, [label % 5 + 1], "spot check")
    assert current_spot_check(opened.run).marks == [True]


def test_the_temperature_takes_nothing_from_the_answers_for_the_threshold(made, opened, ann):
    digests = draw_spot_check(opened, 100, seed=0).waiting
    answer_truly(made, opened, ann, digests)
    before = fit_sets(current_spot_check(opened.run))
    ann.label(digests[::4], [1], "spot check")
    after = fit_sets(current_spot_check(opened.run))
    assert (before.temperature_answers, before.threshold_answers) == (25, 75)
    assert after.temperature == before.temperature is not None
    assert after.threshold < before.threshold


def test_classes_that_were_never_discovered_put_90_out_of_reach(opened, ann, run):
    digests = draw_spot_check(opened, 100, seed=0).waiting
    ann.label(digests[:80], [1], "spot check")
    ann.label(digests[80:], [ann.class_named("dodo").id], "spot check")
    figures = audit(run)
    assert not figures["spot_check"]["prediction_sets"]["reachable"]
    assert "out of reach: 15 of the 75 answers" in worries(figures)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ("no", "write yes, the right name"),
        ("No - robin", "write yes, the right name"),
        ("no; robin", "write yes, the right name"),
        ("nein", "write yes, the right name"),
        ("robin?", "no sure name"),
        ("#REF!", "spreadsheet's error"),
        ("robbin", 'may be "robin"'),
        ("x", 'in place of "x"'),
        ("", "column is empty"),
    ],
)
def test_an_unclear_sheet_stores_nothing(opened, run, answer, cause):
    command("audit", run, "--draw", 3).succeeded()
    answers = iter(["yes" if answer else "", answer, answer])
    sheet = filled(run / "spot-check-1.csv", lambda _: next(answers))
    assert cause in command("audit", run, "--answers", sheet).refusal()
    assert not opened.run.answers.in_force()


def test_a_yes_in_another_language_makes_no_class(opened, run):
    command("audit", run, "--draw", 20).succeeded()
    sheet = filled(run / "spot-check-1.csv", lambda _: "ndiyo")
    assert 'may mean "yes"' in command("audit", run, "--answers", sheet).refusal()
    answers = iter(["Unknown.", "Mag-pie or JAYS", *["Sí"] * 18])
    command("audit", run, "--answers", filled(sheet, lambda _: next(answers))).succeeded()
    assert current_spot_check(opened.run).marks[2:] == [True] * 18
    assert len(opened.run.class_book().living) == len(KINDS)


def test_yes_to_another_label_than_the_draws_is_refused(opened, run):
    command("audit", run, "--draw", 1).succeeded()
    (row,) = table(sheet := run / "spot-check-1.csv")
    other = next(kind for kind in KINDS if kind != row["label"])
    written(sheet, ["file", "label", "answer"], [(row["file"], other, "yes")])
    assert f'yes is said to "{other}"' in command("audit", run, "--answers", sheet).refusal()
    written(sheet, ["file", "label", "answer"], [(row["file"], row["label"], "yes")])
    command("audit", run, "--answers", sheet).succeeded()
    assert current_spot_check(opened.run).marks == [True]


def test_a_new_draw_keeps_the_old_sheet_and_refuses_its_answers(run):
    command("audit", run, "--draw", 50).succeeded()
    sheet = filled(run / "spot-check-1.csv", lambda _: "yes")
    command("audit", run, "--draw", 2).succeeded()
    assert len(table(sheet)) == 50
    assert "not in the latest draw" in command("audit", run, "--answers", sheet).refusal()
    assert "from 1 to 2,000" in command("audit", run, "--draw", 0).refusal()


def test_a_survey_is_checked_by_its_boxes(tmp_path):
    run = toy_survey(tmp_path).run
    command("audit", run, "--draw", 100).succeeded()
    sheet, subjects = run / "spot-check-1.csv", table(run / "subjects.csv")
    drawn = table(sheet)
    assert sorted((row["file"], row["label"]) for row in drawn) == sorted(
        (row["file"], row["label"]) for row in subjects
    )
    boxless = written(tmp_path / "boxless.csv", ["file", "answer"], [("ridge/04.jpg", "yes")])
    assert "several boxes" in command("audit", run, "--answers", boxless).refusal()

    wrong = ("ridge/04.jpg", "fox")
    cells = [
        (row["file"], row["box"], "badger" if (row["file"], row["label"]) == wrong else "yes")
        for row in drawn
    ]
    written(sheet, ["file", "box", "answer"], cells)

    check = audit(run, "--answers", sheet, "--reviewer", "ann")["spot_check"]
    assert check["accuracy"]["value"] == pytest.approx(1 - 1 / len(subjects), abs=1e-3)
    labels = [row["label"] for row in table(run / "subjects.csv") if row["file"] == wrong[0]]
    assert sorted(labels) == ["badger", "deer"]


def test_a_check_of_a_surveys_frames_measures_its_labels_csv(tmp_path):
    survey = toy_survey(tmp_path)
    run, frames = survey.run, len(survey.truth)
    assert "needs --draw" in command("audit", run, "--frames").refusal()
    command("audit", run, "--draw", 100, "--frames").succeeded()
    sheet = run / "spot-check-1.csv"
    labels = {file: row["label"] for file, row in rows(run).items()}
    assert {row["file"]: row["label"] for row in table(sheet)} == labels
    # This frame has two boxes, and the second gives it its label once the first is deleted.
    truth = survey.truth | {"ridge/04.jpg": "empty frame"}
    filled(sheet, lambda row: truth[row["file"]])

    check = audit(run, "--answers", sheet, "--reviewer", "ann")["spot_check"]

    right = sum(row["label"] == truth[file] for file, row in rows(run).items())
    assert (check["unit"], check["population"], right) == ("photo", frames, frames - 1)
    assert check["labels_accuracy"]["low"] == right / frames
    assert check["accuracy"]["value"] == np.mean([labels[file] == truth[file] for file in truth])
