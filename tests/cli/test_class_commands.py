"""`finename rename` and `finename merge`."""

import json
from unittest.mock import Mock

import pytest
from as_a_user import command, rows, table
from toy_runs import toy_run


@pytest.fixture
def toy(tmp_path):
    return toy_run(tmp_path)


def classes(toy):
    listed = table(toy.run / "classes.csv")
    return {int(row["class_id"]): (row["name"], int(row["photos"])) for row in listed}


@pytest.mark.parametrize("typed", ["2", " 2 ", "robin", " ROBIN"])
def test_a_renamed_class_keeps_its_id(toy, typed):
    outcome = command("rename", toy.run, typed, "Røde  bryst").succeeded()

    assert 'is now "Røde bryst"' in outcome.out
    assert classes(toy)[2] == ("Røde bryst", 10)
    assert {rows(toy.run)[file]["label"] for file in toy.files_of("robin")} == {"Røde bryst"}


def test_merged_classes_take_the_id_and_name_of_the_one_kept(toy):
    command("merge", toy.run, "jay", "5", "rook", "4", "--into", "rook").succeeded()
    command("rename", toy.run, "4", "crow").succeeded()

    assert classes(toy) == {1: ("wren", 12), 2: ("robin", 10), 3: ("crow", 18)}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["rename", "robbin", "x"], 'the nearest is "robin"'),
        (["rename", "99", "x"], 'no class "99"'),
        (["rename", "wren", "Robin"], "merge the two"),
        (["rename", "wren", "Mag-pie"], "merge the two"),
        (["rename", "wren", "#REF!"], "spreadsheet's error"),
        (["rename", "wren"], "Give a class and its new name"),
        (["rename", "wren", "1", "--swap"], "one class"),
        (["rename", "wren", " "], "A name must"),
        (["merge", "wren", "--into", "1"], "one class already"),
        (["merge", "wren", "emu", "--into", "rook"], 'no class "emu"'),
    ],
)
def test_a_mistake_changes_nothing(toy, arguments, cause):
    before = classes(toy)

    assert cause in command(arguments[0], toy.run, *arguments[1:]).refusal()

    command("rename", toy.run, "jay", "jay").succeeded()
    assert classes(toy) == before


def described(toy):
    listed = table(toy.run / "classes.csv")
    return {int(row["class_id"]): (row["name"], row["scientific_name"]) for row in listed}


def test_a_scientific_name_is_set_and_moves_with_its_name_in_a_swap(toy):
    command("rename", toy.run, "rook", "Råka", "--scientific-name", "Corvus fictus").succeeded()
    command("rename", toy.run, "jay", "--scientific-name", "Garrulus glandarius").succeeded()

    command("rename", toy.run, "raka", "jay", "--swap").succeeded()

    assert described(toy)[3] == ("jay", "Garrulus glandarius")
    assert described(toy)[4] == ("Råka", "Corvus fictus")
    assert "crows" in table(toy.run / "classes.csv")[2]["lineage"]
    command("rename", toy.run, "jay", "--scientific-name", "").succeeded()
    assert described(toy)[3] == ("jay", "")


def renamed_by(toy, text):
    (path := toy.run.with_name("names.csv")).write_text(text, encoding="utf-8")
    return command("rename", toy.run, "--table", path)


@pytest.mark.parametrize(
    "text",
    [
        "class,new_name,scientific_name\nrook,jay,\n4,rook,\nwren,,Troglodytes t\nrobin,,",
        "Old name;New name;Latin\nROOK;jay;\njay;rook;NA\nwren;wren;Troglodytes t",
        "class_id,name,scientific_name\n1,wren,Troglodytes t\n2,robin,\n3,jay,\n4.0,rook,",
    ],
)
def test_a_table_renames_its_classes_at_once(toy, text):
    assert renamed_by(toy, text).succeeded().out.count("is now") == 3

    assert list(described(toy).values())[:4] == [
        ("wren", "Troglodytes t"),
        ("robin", ""),
        ("jay", ""),
        ("rook", ""),
    ]


def test_an_edited_classes_csv_keeps_no_scientific_name_of_another_kind(toy):
    renamed_by(toy, "old,new\nwren,Mallard\nrobin,Gadwall").succeeded()
    text = (toy.run / "classes.csv").read_text(encoding="utf-8")
    assert "changes no name" in renamed_by(toy, text).succeeded().out

    renamed_by(toy, text.replace("1,Mallard", "1,Dunnock").replace("2,Gadwall", "2,Snadderand"))

    assert described(toy)[1] == ("Dunnock", "Prunella modularis")
    assert described(toy)[2] == ("Snadderand", "Mareca strepera")


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        ("jay,Grey crow", "cannot both be"),
        ("jay,robin", "merge the two"),
        ("3,raven", "row 3: class 3 has another new name in row 2"),
        ("emu,raven", 'row 3: the run has no class "emu"'),
        ("jay,#NAME?", "row 3"),
        ("jay,Jay,#REF!", "spreadsheet's error"),
    ],
)
def test_one_bad_row_renames_nothing(toy, rest, cause):
    before = classes(toy)

    assert cause in renamed_by(toy, f"class,name,latin\nrook,gray crow\n{rest}").refusal()

    command("rename", toy.run, "jay", "jay").succeeded()
    assert classes(toy) == before


def test_a_number_that_is_one_id_and_another_name_is_refused(toy):
    command("rename", toy.run, "wren", "3").succeeded()
    command("rename", toy.run, "jay", "501").succeeded()

    assert 'class 1 ("3") or class 3 ("rook")' in command("rename", toy.run, "3", "x").refusal()
    command("rename", toy.run, "501", "502").succeeded()
    assert classes(toy)[4] == ("502", 6)


def test_what_shows_no_photo_works_while_the_photos_are_away(toy, tmp_path):
    toy.photos.rename(tmp_path / "moved")

    command("merge", toy.run, "4", "--into", "3").succeeded()
    command("answers", toy.run, "--import", toy.truth_table).succeeded()
    command("export", toy.run, "--format", "csv", "--output", tmp_path / "out.csv").succeeded()

    assert classes(toy)[3] == ("rook", 14)
    assert table(tmp_path / "out.csv") == table(toy.run / "labels.csv")
    assert "--photos" in command("review", toy.run, "--no-browser").refusal()


def test_a_refit_that_fails_still_leaves_the_edit_in_the_files(toy, tmp_path, monkeypatch):
    toy.photos.rename(tmp_path / "moved")
    monkeypatch.setenv("FINENAME_CACHE", str(tmp_path / "empty-cache"))

    assert "--photos" in command("merge", toy.run, "4", "--into", "3").err
    assert classes(toy)[3] == ("rook", 14)


def test_moved_photos_are_found_again(toy, tmp_path):
    moved = toy.photos.rename(tmp_path / "moved")

    command("merge", toy.run, "4", "--into", "3", "--photos", moved).succeeded()

    assert json.loads((toy.run / "summary.json").read_text())["photo_folder"] == str(moved)


def test_without_a_login_name_it_asks_for_one(toy, monkeypatch):
    monkeypatch.setattr("getpass.getuser", Mock(side_effect=KeyError("uid not found")))

    assert "--reviewer" in command("rename", toy.run, "wren", "jenny").refusal()
