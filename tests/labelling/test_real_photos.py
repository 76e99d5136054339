"""Collections of real photos."""

import json
import shutil
from collections import Counter

import pytest
from as_a_user import command, rows, summary
from real_photos import DOGS, FLOWERS, LATER_FLOWER, copy_kinds, real_set

import finename

pytestmark = pytest.mark.slow


@pytest.fixture
def flowers(tmp_path):
    return tmp_path / "flowers"


@pytest.fixture
def truth(flowers):
    return copy_kinds("flowers", FLOWERS, flowers)


@pytest.fixture
def recording(flowers, truth):
    """The published replies of a 72B model, to three photos of each kind."""
    lines = (real_set("flowers") / "replies.jsonl").read_bytes().splitlines()
    kept = [line for line in lines if json.loads(line)["file"] in truth]
    (flowers / "replies.jsonl").write_bytes(b"\n".join(kept))
    return flowers / "replies.jsonl"


def usual_class_ids(labels, truth):
    """For each kind, the class that most of its photos are in."""
    by_kind = {kind: Counter() for kind in truth.values()}
    for file, kind in truth.items():
        by_kind[kind][labels[file]["class_id"]] += 1
    return {kind: counts.most_common(1)[0][0] for kind, counts in by_kind.items()}


def test_a_mixed_folder_gets_a_class_for_each_kind_from_its_own_domain(flowers, truth, run):
    dogs = copy_kinds("dogs", DOGS, flowers)

    result = finename.discover(flowers, run)

    ids = usual_class_ids(rows(run), truth | dogs)
    assert len(set(ids.values())) == len(ids)
    lineages = {str(each.id): each.lineage for each in result.classes}
    assert {kind for kind in ids if "dog" in lineages[ids[kind]]} == set(dogs.values())


def test_the_default_method_reads_fewer_replies_than_findr(
    flowers, truth, recording, run, tmp_path
):
    options = ["--replies", recording]
    command("discover", flowers, "--out", run, *options).succeeded()
    options += ["--method", "findr", "--views", 1]
    command("discover", flowers, "--out", tmp_path / "findr", *options).succeeded()

    assert 0 < summary(run)["lmm_calls"] < summary(tmp_path / "findr")["lmm_calls"] == 15
    for each in (run, tmp_path / "findr"):
        assert len(set(usual_class_ids(rows(each), truth).values())) == len(FLOWERS)


def test_beside_replies_kinds_off_the_checklist_get_classes_of_their_own(
    flowers, truth, recording, run, tmp_path
):
    (tmp_path / "names.txt").write_text("\n".join(FLOWERS[:2]), encoding="utf-8")

    finename.discover(flowers, run, replies=recording, names=tmp_path / "names.txt")

    labels = rows(run)
    ids = usual_class_ids(labels, truth)
    flagged = {row["class_id"] for row in labels.values() if row["note"] == "not on the checklist"}
    assert len(set(ids.values())) == len(FLOWERS)
    assert {kind for kind in FLOWERS if ids[kind] in flagged} == set(FLOWERS[2:])


@pytest.mark.parametrize("sample_size", [1000, 40])
def test_new_photos_leave_ids_and_names_alone_and_are_reported(
    flowers, truth, run, monkeypatch, sample_size
):
    monkeypatch.setattr("finename.labelling.fitters.fitting.SAMPLE_PHOTOS", sample_size)
    held_back = sorted(truth)[-5:]
    for file in held_back:
        (flowers / file).unlink()
    finename.discover(flowers, run)
    before = rows(run)
    truth = copy_kinds("flowers", [*FLOWERS, LATER_FLOWER], flowers)

    shown = command("discover", flowers, "--out", run).succeeded().out

    after = rows(run)
    settled = [file for file, row in before.items() if row["status"] == "ok"]
    assert settled
    for column in ("class_id", "label"):
        assert [after[file][column] for file in settled] == [before[f][column] for f in settled]
    ids = usual_class_ids(after, truth)
    assert [after[file]["class_id"] for file in held_back] == [ids[truth[f]] for f in held_back]
    assert ids[LATER_FLOWER] not in {row["class_id"] for row in before.values()}
    assert int(ids[LATER_FLOWER]) in summary(run)["changes"]["new_classes"]
    assert "Since the last run: 16 new photos, 1 new class" in shown


def test_predict_tells_known_kinds_from_things_that_the_run_never_saw(flowers, truth, samples, run):
    finename.discover(flowers / "discovery", run)

    known = finename.predict(run, flowers / "test")
    strange = {label.file: label for label in finename.predict(run, samples)}

    assert Counter(label.status for label in known).most_common(1)[0][0] != "unknown"
    for file in ("chelsea.png", "coffee.png", "motorcycle_left.png"):
        assert strange[file].status == "unknown"
        assert strange[file].label


def test_predict_takes_no_unseen_kind_for_a_person_or_a_page(samples, sample_run, tmp_path):
    dogs = tmp_path / "dogs"
    copy_kinds("dogs", DOGS, dogs)
    plain = {each.name for each in sample_run.classes if each.source == "plain"}
    assert {"person", "document"} <= plain

    labels = finename.predict(sample_run.run, dogs)

    assert not [label for label in labels if label.label in plain and label.status == "ok"]


def test_a_checklist_that_fits_all_photos_alike_leaves_the_sorting_to_looks(run, tmp_path):
    kinds, photos, names = ["healthy", "phoma"], tmp_path / "leaves", tmp_path / "names.txt"
    truth = copy_kinds("coffee", kinds, photos)
    names.write_text("cercospora\nhealthy\nminer\nphoma\nrust", encoding="utf-8")
    later = sorted(truth)[40:45]
    for file in sorted(truth)[40:]:
        (photos / file).unlink()

    for _ in range(2):  # The second run must keep unnamed classes beside the list's names.
        finename.discover(photos, run, names=names, subjects="whole")
        labels = rows(run)
        ids = [row["class_id"] for row in labels.values()]
        commonest = {each: Counter() for each in ids}
        for file, row in labels.items():
            commonest[row["class_id"]][truth[file]] += 1
        assert sum(max(each.values()) for each in commonest.values()) >= 0.8 * len(ids)
        assert "ok" not in {row["status"] for row in labels.values()}
        for file in later:
            shutil.copy2(real_set("coffee") / file, photos / file)
