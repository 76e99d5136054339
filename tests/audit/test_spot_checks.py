import shutil

import numpy as np
import pytest
from as_a_user import command, rows, table
from audits import audit, worries, written
from toy_runs import toy_run, toy_survey

from finename import Progress
from finename.audit.prediction_sets import fit_sets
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


def answer_truly(made, opened, curator, digests):
    for digest in digests:
        kind = made.truth[opened.photos.records[opened.photos.row_of[digest]].path]
        curator.label([digest], [curator.class_named(kind).id], "spot check")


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


def test_only_answers_given_through_the_draw_count(opened, ann):
    ann.label(opened.photos.digests, [1], "spot check")
    check = draw_spot_check(opened, 5, seed=0)
    (first, second, *_), label = check.waiting, int(check.draw.ranked[0, 0])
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
    assert figures["spot_check"]["accuracy"] == before.accuracy._asdict()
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
