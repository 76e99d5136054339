"""`finename rename` and `finename merge`."""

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


def test_a_number_that_is_one_id_and_another_name_is_refused(toy):
    command("rename", toy.run, "wren", "3").succeeded()
    command("rename", toy.run, "jay", "501").succeeded()

    assert 'class 1 ("3") or class 3 ("rook")' in command("rename", toy.run, "3", "x").refusal()
    command("rename", toy.run, "501", "502").succeeded()
    assert classes(toy)[4] == ("502", 6)


def test_moved_photos_are_found_again(toy, tmp_path):
    moved = toy.photos.rename(tmp_path / "moved")

    assert "--photos" in command("merge", toy.run, "4", "--into", "3").refusal()
    command("merge", toy.run, "4", "--into", "3", "--photos", moved).succeeded()
    assert classes(toy)[3] == ("rook", 14)
