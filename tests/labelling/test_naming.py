"""Each source of names: a checklist, an LMM at an endpoint, and a recording of one."""

import json
import shutil
from dataclasses import replace

import pytest
from as_a_user import Watcher, command, contents, names_by_file, rows, summary
from scripted_endpoint import ScriptedEndpoint, answer, error
from scripted_expert import NAMES, asking, expert, flags, sample_in

import finename

KEY = "correct-horse-battery-staple"
METHODS = ["default", "findr"]


def settings(method):
    return {"method": method, "views": 0} if method == "findr" else {}


def test_a_checklist_gives_the_names_in_the_users_own_spelling(samples, run, tmp_path):
    checklist = tmp_path / "checklist.csv"
    checklist.write_text(
        "Name;Scientific name\nHouse Cat;Felis catus\n\nMotorBike;\nCup of Coffee;\nWalrus;\n",
        encoding="utf-8-sig",
    )

    command("discover", samples, "--out", run, "--names", checklist).succeeded()

    labels = rows(run)
    assert labels["chelsea.png"]["label"] == "House Cat"
    assert labels["chelsea.png"]["scientific_name"] == "Felis catus"
    assert labels["motorcycle_left.png"]["label"] == "MotorBike"
    assert labels["coffee.png"]["label"] == "Cup of Coffee"


@pytest.mark.parametrize("names", [("cat", "walrus", "tractor"), ("cat", "person")])
def test_photos_that_are_not_on_the_checklist_are_never_ok(samples, run, tmp_path, names):
    checklist = tmp_path / "names.txt"
    checklist.write_text("\n".join(names), encoding="utf-8")

    finename.discover(samples, run, names=checklist)

    labels = rows(run)
    assert (labels["chelsea.png"]["label"], labels["chelsea.png"]["status"]) == ("cat", "ok")
    for file in ("coffee.png", "flower.jpg", "motorcycle_left.png", "motorcycle_right.png"):
        assert labels[file]["label"] in names
        assert labels[file]["status"] != "ok"


def test_a_plain_name_on_the_checklist_is_the_users_own_class(samples, sample_run, run, tmp_path):
    checklist = tmp_path / "names.txt"
    checklist.write_text("cat\nperson\n", encoding="utf-8")
    assert [each.source for each in sample_run.classes if each.name == "person"] == ["plain"]

    result = finename.discover(samples, run, names=checklist)

    assert rows(run)["astronaut.png"]["label"] == "person"
    assert [each.source for each in result.classes if each.name == "person"] == ["checklist"]


def test_an_edited_checklist_is_noticed_by_the_next_run(samples, run, tmp_path):
    checklist = tmp_path / "names.txt"
    checklist.write_text("cat\nmotorbike\n", encoding="utf-8")
    finename.discover(samples, run, names=checklist)
    checklist.write_text("cat\nmotorbike\ncup of coffee\n", encoding="utf-8")

    finename.discover(samples, run)

    assert rows(run)["coffee.png"]["label"] == "cup of coffee"


def test_a_hint_favours_its_part_of_the_lexicon(samples, sample_run, run):
    def confidence(result):
        return next(each.name_confidence for each in result.labels if each.file == "flower.jpg")

    hinted = finename.discover(samples, run, about="flowers and garden plants")

    assert confidence(hinted) != confidence(sample_run)
    assert summary(run)["settings"]["about"] == "flowers and garden plants"


def test_a_hint_that_the_lexicon_cannot_use_is_reported(samples, sample_run, run):
    outcome = command("discover", samples, "--out", run, "--about", "zzz").succeeded()

    assert "favours none" in outcome.err
    assert rows(run) == rows(sample_run.run)


def test_a_hint_goes_with_every_question(samples, run, server):
    finename.discover(samples, run, about="my holiday in Århus", **asking(server))

    assert server.requests
    assert all("my holiday in Århus" in request.prompt for request in server.requests)


@pytest.mark.parametrize("method", METHODS)
def test_no_reply_is_paid_for_twice(samples, run, server, method):
    watcher = Watcher()
    first = finename.discover(samples, run, progress=watcher, **asking(server), **settings(method))
    paid = len(server.requests)
    assert first.lmm_calls == summary(run)["lmm_calls"] == paid > 1
    assert paid <= int(watcher.notes[0].removeprefix("Up to ").split()[0])

    assert finename.discover(samples, run).labels == first.labels
    again = finename.discover(samples, run, refit=True, **asking(server), **settings(method))

    assert len(server.requests) == paid
    assert again.lmm_calls == paid


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("most", [1, 3])
def test_max_calls_is_never_passed(samples, run, server, method, most):
    result = finename.discover(samples, run, max_calls=most, **asking(server), **settings(method))

    assert len(server.requests) == result.lmm_calls == most
    assert all(label.label for label in result.labels)


def test_with_no_calls_allowed_the_lexicon_names_the_photos(samples, sample_run, run, server):
    result = finename.discover(samples, run, max_calls=0, **asking(server))

    assert not server.requests
    assert result.labels == sample_run.labels


def test_a_new_photo_costs_calls_for_itself_alone(photos, run, server, tmp_path):
    shutil.move(photos / "flower.jpg", tmp_path)
    finename.discover(photos, run, **asking(server))
    paid = len(server.requests)
    shutil.move(tmp_path / "flower.jpg", photos)

    finename.discover(photos, run)

    asked = [sample_in(r) for r in server.requests[paid:] if not r.asks_for_profile]
    assert asked == ["flower.jpg"]
    assert len((run / "replies.jsonl").read_bytes().splitlines()) == sum(
        not request.asks_for_profile for request in server.requests
    )


@pytest.mark.parametrize("method", METHODS)
def test_a_call_that_failed_is_made_again_by_the_next_run(samples, run, method):
    is_down = True

    def flaky(request):
        if is_down and not request.asks_for_profile and sample_in(request) == "flower.jpg":
            return replace(error(503, "Overloaded."), headers={"Retry-After": "0.01"})
        return expert(request)

    with ScriptedEndpoint(flaky) as server:
        first = finename.discover(samples, run, **asking(server), **settings(method))
        assert first.failed_calls == summary(run)["failed_calls"] == 1
        is_down, paid = False, len(server.requests)

        assert finename.discover(samples, run).failed_calls == 0

    asked = [sample_in(r) for r in server.requests[paid:] if not r.asks_for_profile]
    assert asked == ["flower.jpg"]
    assert b"flower.jpg" in (run / "replies.jsonl").read_bytes()


def test_the_key_is_sent_but_never_stored_or_printed(samples, run, monkeypatch):
    def indiscreet(request):
        return answer(json.dumps({"common_name": "cat", "scientific_name": "", "key": request.key}))

    monkeypatch.setenv("FINENAME_API_KEY", KEY)
    with ScriptedEndpoint([expert, indiscreet]) as server:
        outcome = command("discover", samples, "--out", run, *flags(server)).succeeded()

    assert {request.key for request in server.requests} == {KEY}
    assert KEY not in outcome.out + outcome.err
    assert not [path for path, data in contents(run).items() if data and KEY.encode() in data]


def test_a_model_that_gives_no_names_leaves_them_to_the_lexicon(samples, sample_run, run):
    with ScriptedEndpoint(answer("I cannot help with that.")) as server:
        outcome = command("discover", samples, "--out", run, *flags(server)).succeeded()

    assert "profile" in outcome.err
    assert rows(run)["chelsea.png"]["label"] == rows(sample_run.run)["chelsea.png"]["label"]


@pytest.mark.parametrize("method", METHODS)
def test_beside_a_checklist_names_off_the_list_are_flagged(samples, run, server, tmp_path, method):
    checklist = tmp_path / "names.txt"
    checklist.write_text("tabby cat\nmotorcycle\nwalrus\n", encoding="utf-8")

    finename.discover(samples, run, names=checklist, **asking(server), **settings(method))

    labels = rows(run)
    assert (labels["chelsea.png"]["label"], labels["chelsea.png"]["note"]) == ("tabby cat", "")
    off_list = [row for row in labels.values() if row["note"] == "not on the checklist"]
    assert {row["label"].lower() for row in off_list} & set(NAMES.values())
    assert not {row["label"] for row in off_list} & {"tabby cat", "motorcycle"}
    assert all("walrus" in r.prompt for r in server.requests if not r.asks_for_profile)


@pytest.mark.parametrize("method", METHODS)
def test_a_runs_own_recording_replays_to_the_same_labels(samples, run, server, tmp_path, method):
    live = finename.discover(samples, run, **asking(server), **settings(method))
    recording, paid = run / "replies.jsonl", len(server.requests)
    recorded = recording.read_bytes()

    replay = finename.discover(samples, tmp_path / "replay", replies=recording, **settings(method))
    finename.discover(samples, run, replies=recording, max_calls=1)

    assert names_by_file(replay.labels) == names_by_file(live.labels)
    assert replay.lmm_calls == len(recorded.splitlines())
    assert len(server.requests) == paid
    assert recording.read_bytes() == recorded


def test_a_recording_of_other_photos_is_refused(samples, run, tmp_path):
    recording = tmp_path / "replies.jsonl"
    recording.write_text('{"file": "elsewhere.jpg", "names": ["cat"]}', encoding="utf-8")

    refusal = command("discover", samples, "--out", run, "--replies", recording).refusal()

    assert "names none of these photos" in refusal
