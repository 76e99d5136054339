import shutil

import pytest
from as_a_user import command, contents, rows, table
from toy_runs import toy_run

import finename

pytestmark = pytest.mark.slow


@pytest.fixture
def toy(tmp_path):
    return toy_run(tmp_path / "toy")


def learn(toy, run, labels):
    """With `--exact`, under which the toy photos' vectors are cached."""
    truth = run.with_name("given.csv")
    lines = ["file,label", *(f'{file},"{label}"' for file, label in labels.items())]
    truth.write_text("\n".join(lines), encoding="utf-8")
    return command("learn", toy.photos, "--truth", truth, "--out", run, "--exact")


def few(toy):
    return {file: kind for kind in set(toy.truth.values()) for file in toy.files_of(kind)[:2]}


def labels(run):
    return {file: row["label"] for file, row in rows(run).items()}


def test_two_photos_a_class_label_the_rest_and_make_an_ordinary_run(toy, run, tmp_path):
    outcome = learn(toy, run, few(toy)).succeeded()

    assert labels(run) == toy.truth
    assert "Left out" not in outcome.err
    assert {f for f, row in rows(run).items() if row["reviewed_by"]} == set(few(toy))
    predicted = finename.predict(run / "classifier.safetensors", toy.photos, exact=True)
    assert {label.file: label.label for label in predicted} == toy.truth
    command("audit", run).succeeded()
    command("rename", run, "wren", "winter wren").succeeded()
    assert labels(run)["0005.jpg"] == "winter wren"


def test_discover_carries_on_from_the_given_labels(toy, run):
    learn(toy, run, few(toy)).succeeded()
    (toy.photos / "0005.jpg").unlink()

    command("discover", toy.photos, "--out", run).succeeded()

    assert labels(run) == {file: kind for file, kind in toy.truth.items() if file != "0005.jpg"}
    refused = command("discover", toy.photos, "--out", run, "--method", "findr")
    assert "--refit" in refused.refusal()


def test_new_labels_replace_the_old_and_the_ids_stay(toy, run):
    learn(toy, run, few(toy) | {"0005.jpg": "jay"}).succeeded()
    before = {row["name"]: row["class_id"] for row in table(run / "classes.csv")}

    learn(toy, run, few(toy)).succeeded()

    assert labels(run) == toy.truth
    assert {row["name"]: row["class_id"] for row in table(run / "classes.csv")} == before


def test_labels_may_be_soft(toy, run):
    soft = {"0003.jpg": "wren | robin", "0004.jpg": "Wren (75%) | jay (25%)"}
    learn(toy, run, few(toy) | soft | {"0005.jpg": "wren or rook"}).succeeded()

    assert [rows(run)[f"000{n}.jpg"]["confidence"] for n in (3, 4, 5)] == ["0.5", "0.75", "0.5"]
    assert {row["name"] for row in table(run / "classes.csv")} == set(toy.truth.values())


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"0000.jpg": "wren", "0001.jpg": "Wren"}, "two classes"),
        ({"0000.jpg": "wren (0.5) | jay", "0001.jpg": "jay"}, "only some"),
        ({"0000.jpg": "wren (0) | jay (0)", "0001.jpg": "jay"}, "any share"),
        ({"a.jpg": "wren", "b.jpg": "jay"}, "0 of its 2 files"),
    ],
)
def test_bad_labels_are_refused_before_a_run_is_made(toy, run, given, cause):
    assert cause in learn(toy, run, given).refusal()
    assert not run.exists()


def test_class_folders_of_real_photos_with_codes_for_names(sample_run, samples, tmp_path, run):
    folder = tmp_path / "filed"
    filed = {"A+": "motorcycle_left.png", "A-": "chelsea.png", "7": "coffee.png"}
    for code, file in [*filed.items(), ("", "motorcycle_right.png")]:
        (folder / code).mkdir(parents=True, exist_ok=True)
        shutil.copy(samples / file, folder / code)
    before = contents(folder)

    result = finename.learn(folder, out=run)

    assert labels(run)["motorcycle_right.png"] == "A+"
    assert {each.name for each in result.classes} == set(filed)
    assert contents(folder) == before


def test_a_checklist_gives_the_classes_scientific_names_and_lineage(toy, run, tmp_path):
    checklist, truth = tmp_path / "aves.csv", tmp_path / "given.csv"
    checklist.write_text("name,scientific name\nurraca,Pica pica\nX7,Corvus frugilegus\n", "utf-8")
    given = {toy.files_of("magpie")[0]: "Urraca", toy.files_of("rook")[0]: "X7"}
    truth.write_text("file,label\n" + "".join(f"{f},{n}\n" for f, n in given.items()), "utf-8")

    result = finename.learn(toy.photos, truth, run, names=checklist, exact=True)

    described = {each.name: (each.scientific_name, each.lineage[0]) for each in result.classes}
    assert described == {"Urraca": ("Pica pica", "bird"), "X7": ("Corvus frugilegus", "bird")}
    assert finename.discover(toy.photos, run).classes == result.classes
