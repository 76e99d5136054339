"""What a person's answers do to a run, and what they must outlast."""

import shutil
from contextlib import contextmanager
from functools import partial

import numpy as np
import pytest
from as_a_user import rows, table
from toy_runs import KINDS, toy_run, toy_survey

import finename
from finename import FinenameError, Progress
from finename.curation.curator import Curator
from finename.curation.queue import next_questions
from finename.curation.suggestions import look_alikes
from finename.labelling.opened import open_run
from finename.labelling.teaching import catch_up
from finename.run.classes import PhotoClass

CROWS = {"wren": ["wren"], "robin": ["robin"], "crow": ["rook", "jay"], "magpie": ["magpie"]}


class Reviewing:
    def __init__(self, opened):
        self.opened, self.curator = opened, Curator(opened.run, "Ada")
        self.digest_of = {file.path: file.digest for file in opened.photos.files}

    def say(self, files, *names):
        ids = [self.curator.class_named(name).id for name in names]
        return self.curator.label([self.digest_of[file] for file in files], ids, "chosen")

    def rows_of(self, files):
        return np.array([self.opened.photos.row_of[self.digest_of[file]] for file in files])

    def questions(self, count=10, skipped=()):
        return next_questions(
            self.opened.current_labels(), self.opened.photos.vectors, count, skipped
        )


@contextmanager
def reviewing(run, **options):
    with open_run(run, Progress(), **options) as opened:
        yield Reviewing(opened)
        catch_up(opened)


def labels(run):
    return {file: row["label"] for file, row in rows(run).items()}


@pytest.fixture
def toy(tmp_path):
    """Rooks and jays share the class "crow"."""
    return toy_run(tmp_path, found=CROWS)


def test_two_answers_part_the_two_kinds_of_a_class_and_move_nothing_else(toy):
    with reviewing(toy.run) as review:
        review.say(toy.files_of("jay")[:2], "jay")

    assert labels(toy.run) == {
        f: "crow" if kind == "rook" else kind for f, kind in toy.truth.items()
    }
    answered, follower = (rows(toy.run)[file] for file in toy.files_of("jay")[1:3])
    assert (answered["machine_label"], answered["reviewed_by"]) == ("crow", "Ada")
    assert (follower["machine_label"], follower["reviewed_by"]) == ("jay", "")


@pytest.mark.parametrize("part", ["", "classifier.safetensors"])
def test_predict_knows_what_was_learnt(toy, part):
    with reviewing(toy.run) as review:
        review.say(toy.files_of("jay")[:2], "jay")
        review.curator.rename(3, "rook", [])

    predicted = finename.predict(toy.run / part, toy.photos, exact=True)

    assert {label.file: label.label for label in predicted} == toy.truth


def test_an_undone_answer_leaves_no_trace(toy):
    before = rows(toy.run)
    with reviewing(toy.run) as review:
        actions = [review.say(toy.files_of("jay")[:2], "jay"), review.curator.merge([1], 2)]
    assert rows(toy.run) != before

    with reviewing(toy.run) as review:
        for action in actions:
            review.curator.undo(action)

    assert rows(toy.run) == before


def test_an_undone_answer_of_a_spot_check_leaves_no_trace_in_a_later_refit(toy):
    jays = toy.files_of("jay")
    with reviewing(toy.run) as review:
        jay = review.curator.class_named("jay").id
        action = review.curator.label(map(review.digest_of.get, jays[:2]), [jay], "spot check")
        review.say(["0000.jpg"], "wren")
    assert labels(toy.run)[jays[-1]] == "jay"

    with reviewing(toy.run) as review:
        review.curator.undo(action)

    assert labels(toy.run)[jays[-1]] == "crow"


def test_a_reviewer_is_one_person_in_any_letter_case(toy):
    with reviewing(toy.run) as review:
        review.say(["0000.jpg"], "robin")
        Curator(review.opened.run, "ADA").label([review.digest_of["0000.jpg"]], [4], "chosen")

    row = rows(toy.run)["0000.jpg"]
    assert (row["label"], row["status"], row["reviewed_by"]) == ("magpie", "ok", "Ada")


def test_nobody_can_undo_the_answer_of_another(toy):
    with reviewing(toy.run) as review, pytest.raises(FinenameError, match="Bo has no action 1"):
        Curator(review.opened.run, "Bo").undo(review.say(["0000.jpg"], "robin"))


def test_a_label_outranks_the_machine_however_odd_it_is(toy):
    with reviewing(toy.run) as review:
        review.say(["0000.jpg"], "magpie")
        review.say(["0001.jpg"], "wren", "robin")
        review.say(["0002.jpg"])

    odd, either, unknown = (rows(toy.run)[f"000{number}.jpg"] for number in range(3))
    assert (odd["label"], odd["confidence"], odd["status"]) == ("magpie", "1.0", "ok")
    assert (either["confidence"], either["status"]) == ("0.5", "unsure")
    assert (unknown["label"], unknown["status"]) == ("wren", "unknown")
    assert {labels(toy.run)[file] for file in toy.files_of("wren")[3:]} == {"wren"}


def test_merges_and_renames_keep_the_ids(toy):
    with reviewing(toy.run) as review:
        review.curator.merge([1], 2)
        review.curator.rename(1, "songbird", [2, 3, 4])
        with pytest.raises(FinenameError, match="merge the two"):
            review.curator.rename(3, "MAGPIE", [2, 3, 4])

    classes = {
        row["class_id"]: (row["name"], row["photos"]) for row in table(toy.run / "classes.csv")
    }
    assert classes == {"2": ("songbird", "22"), "3": ("crow", "14"), "4": ("magpie", "4")}


def test_a_class_keeps_its_id_under_the_name_of_an_answer_that_was_undone(toy):
    with reviewing(toy.run) as review:
        review.curator.undo(review.say(["0000.jpg"], "corvid"))
        review.curator.rename(3, "corvid", [1, 2, 3, 4])

    assert rows(toy.run)[toy.files_of("rook")[0]]["class_id"] == "3"


@pytest.mark.parametrize("name", ["pie", "crow"])
def test_a_class_keeps_the_namesake_that_a_later_fit_found_as_it_loses_the_name(toy, name):
    magpies = toy.files_of("magpie")
    with reviewing(toy.run) as review:
        review.say(magpies[:1], "piebald")
        own = review.curator.class_named("piebald").id
        review.opened.run.fits.describe([PhotoClass(id=4, name="piebald")])
        if name == "crow":
            review.curator.merge([own], 3)
        else:
            review.curator.rename(own, name, [1, 2, 3, own])

        current = review.opened.current_labels()
        ids = current.class_ids[review.rows_of(magpies)]
        assert {current.classes[each].name for each in ids} == {name}


def test_a_class_that_is_renamed_to_no_subject_counts_as_none(toy):
    with reviewing(toy.run) as review:
        review.curator.rename(4, "Not a subject", [1, 2, 3, 4])

    assert table(toy.run / "classes.csv")[-1]["source"] == "plain"


def test_an_answer_reaches_the_files_though_a_new_fit_came_between(toy):
    with reviewing(toy.run) as review:
        fits = review.opened.run.fits
        fits.publish(fits.latest(), fits.classifier(), [], fits.labels().items(), {})
        review.say(toy.files_of("jay")[:2], "jay")

    assert {labels(toy.run)[file] for file in toy.files_of("jay")} == {"jay"}


@pytest.mark.parametrize("kinds", [{"wren": 1}, {"wren": 2, "jay": 1}])
@pytest.mark.parametrize("names", [(), ("rook",), ("wren", "rook")])
def test_a_tiny_run_can_be_reviewed_to_its_last_photo(tmp_path, kinds, names):
    toy = toy_run(tmp_path, kinds)
    for file in toy.truth:
        with reviewing(toy.run) as review:
            asked = [each.about[0] for each in review.questions() if each.kind == "photo"]
            assert not review.opened.current_labels().is_reviewed[asked].any()
            review.say([file], *names)
            current, vectors = review.opened.current_labels(), review.opened.photos.vectors
            offered = look_alikes(current, vectors, review.rows_of([file]), 5)
            assert not current.is_reviewed[offered].any()

    with reviewing(toy.run) as review:
        assert "photo" not in {each.kind for each in review.questions()}
    status = ("unknown", "ok", "unsure")[len(names)]
    assert {row["status"] for row in rows(toy.run).values()} == {status}


def test_answers_outlast_a_fresh_fit_a_lost_photo_and_a_moved_folder(finished_run, photos):
    with reviewing(finished_run, photos=str(photos)) as review:
        review.say(["chelsea.png"], "Chelsea the cat")
        review.say(["rocket.jpg"], "Falcon 9")
    moved = photos.rename(photos.with_name("moved"))
    (moved / "chelsea.png").rename(moved / "cat.png")
    away = shutil.move(moved / "rocket.jpg", moved.parent)

    with pytest.raises(FinenameError, match="--photos"), reviewing(finished_run):
        pass
    finename.discover(moved, finished_run, refit=True, method="findr", views=0)
    assert labels(finished_run)["cat.png"] == "Chelsea the cat"

    shutil.move(away, moved)
    finename.discover(moved, finished_run, refit=True)
    assert labels(finished_run)["cat.png"] == "Chelsea the cat"
    assert labels(finished_run)["rocket.jpg"] == "Falcon 9"


def test_the_look_alikes_of_a_fix_are_the_rest_of_its_kind(toy):
    first, *rest = toy.files_of("jay")
    with reviewing(toy.run) as review:
        review.say([first], "jay")
        opened = review.opened
        offered = look_alikes(
            opened.current_labels(), opened.photos.vectors, review.rows_of([first]), 50
        )

        assert sorted(offered) == sorted(review.rows_of(rest))


def test_the_queue_asks_about_wrong_labels_more_often_than_chance_would(tmp_path):
    toy = toy_run(tmp_path, {f"kind {number}": 12 for number in range(12)}, noise=5)
    wrong = [file for file, label in labels(toy.run).items() if label != toy.truth[file]]
    with reviewing(toy.run) as review:
        asked = [each.about[0] for each in review.questions(8) if each.kind == "photo"]

        assert np.isin(asked, review.rows_of(wrong)).mean() > 1.5 * len(wrong) / len(toy.truth)


def test_the_queue_asks_once_whether_two_halves_of_a_kind_are_one(tmp_path):
    halves = {"jenny": ["wren"], **{kind: [kind] for kind in KINDS}}
    toy = toy_run(tmp_path, KINDS | {"wren": 40}, found=halves, noise=2)
    with reviewing(toy.run) as review:
        kinds = {each.about: each for each in review.questions(99) if each.kind == "same"}
        assert (1, 2) in kinds
        assert kinds[1, 2] not in review.questions(99, [kinds[1, 2]])

        review.curator.keep_apart(1, 2)
        assert kinds[1, 2] not in review.questions(99)


@pytest.mark.parametrize("make", [partial(toy_run, noise=5), toy_survey])
def test_confirming_photos_moves_no_other_and_makes_none_less_sure(make, tmp_path):
    toy = make(tmp_path)
    before = table(toy.run / "subjects.csv")
    with open_run(toy.run, Progress()) as opened:
        current = opened.current_labels()
        some = np.flatnonzero(current.is_present)[::3]
        groups = [([opened.photos.digests[row]], [current.class_ids[row].item()]) for row in some]
        Curator(opened.run, "ann").label_groups(groups, "chosen")
        catch_up(opened)

    for old, new in zip(before, table(toy.run / "subjects.csv"), strict=True):
        assert new["label"] == old["label"]
        assert float(new["confidence"]) >= float(old["confidence"])


def test_one_photo_that_is_no_subject_takes_no_other_with_it(tmp_path):
    toy = toy_run(tmp_path)
    with open_run(toy.run, Progress()) as opened:
        curator = Curator(opened.run, "ann")
        curator.label(
            opened.photos.digests[:1], [curator.class_named("not a subject").id], "chosen"
        )
        labels = catch_up(opened).labels

    assert [each.label for each in labels].count("not a subject") == 1
