"""What people's answers may and may not make of empty frames."""

import pytest
from as_a_user import rows, table
from toy_runs import toy_run, toy_survey

from finename import Progress
from finename.curation.curator import Curator
from finename.labelling.opened import open_run
from finename.labelling.teaching import catch_up


def answer(made, files, name):
    with open_run(made.run, Progress(), device="cpu") as opened:
        curator = Curator(opened.run, "Ann")
        digests = [each.digest for each in opened.photos.subjects if each.photo.path in files]
        curator.label(digests, [curator.class_named(name).id], "chosen")
        catch_up(opened)
    return rows(made.run)


def test_an_animal_seen_in_an_empty_frame_is_a_subject_and_unsettles_its_burst(tmp_path):
    made = toy_survey(tmp_path)
    assert rows(made.run)["ridge/08.jpg"]["status"] == "ok"

    labels = answer(made, ["ridge/07.jpg"], "fox")

    assert labels["ridge/07.jpg"]["subjects"] == "1"
    assert "ridge/07.jpg" in {row["file"] for row in table(made.run / "subjects.csv")}
    assert (labels["ridge/08.jpg"]["status"], labels["river/02.jpg"]["status"]) == ("unsure", "ok")


@pytest.mark.parametrize("word", ["empty", "Blank"])
def test_everyday_words_for_nothing_make_no_detection(tmp_path, word):
    made = toy_survey(tmp_path)

    labels = answer(made, ["ridge/09.jpg"], word)

    assert labels["ridge/09.jpg"]["subjects"] == "0"
    assert "22:30" not in (made.run / "events.csv").read_text(encoding="utf-8")
    assert len(table(made.run / "events.csv")) > 3


def test_looking_like_answered_empties_is_never_ok(tmp_path):
    made = toy_run(tmp_path, {"empty frame": 12, "wren": 10})
    answered, others = made.files_of("empty frame")[:8], made.files_of("empty frame")[8:]

    labels = answer(made, answered, "empty frame")

    assert {labels[file]["status"] for file in answered} == {"ok"}
    assert {(labels[f]["label"], labels[f]["status"]) for f in others} == {
        ("empty frame", "unsure")
    }
