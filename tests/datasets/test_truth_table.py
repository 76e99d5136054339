import pytest

from finename.datasets.reading import read_labelled
from finename.errors import FinenameError
from finename.labelling.results import Label
from finename.labelling.views.label_table import write_labels


@pytest.fixture
def truth(write):
    """A table over three photos, from its lines."""
    write("train/a.jpg", "test/b.jpg", "test/c.jpg")
    return lambda *lines, at="truth.csv": write(at, text="\n".join(lines))


def labels(labelled):
    return {photo.file: photo.label for photo in labelled.photos}


def test_splits_aliases_and_other_columns_are_kept(root, truth):
    table = truth(
        "File Name,Class,split,aliases,Site",
        "train/a.jpg,Wren,Training,jenny wren; Wren,moor",
        "test/b.jpg,Wren,test,stumpy|jenny wren,",
        "test/c.jpg,Rook,,,wood",
    )
    labelled = read_labelled(root, table)
    assert [(p.file, p.label, p.split, p.columns) for p in labelled.photos] == [
        ("test/b.jpg", "Wren", "test", {"Site": ""}),
        ("test/c.jpg", "Rook", None, {"Site": "wood"}),
        ("train/a.jpg", "Wren", "train", {"Site": "moor"}),
    ]
    assert labelled.aliases == {"Wren": ("jenny wren", "stumpy")}
    assert (labelled.labels, labelled.notes) == (["Rook", "Wren"], [])
    assert labels(read_labelled(root, table, "TEST")) == {"test/b.jpg": "Wren"}
    with pytest.raises(FinenameError, match='no "val" split, only test, train'):
        labelled.select("val")


@pytest.mark.parametrize(
    "path", ["test\\b.jpg", "./test/b.jpg", ".\\test\\b.jpg", "test//b.jpg", "Test/B.JPG"]
)
def test_paths_may_be_typed_in_other_ways(root, truth, path):
    assert labels(read_labelled(root, truth("file,label", f"{path},x"))) == {"test/b.jpg": "x"}


def test_paths_may_be_absolute(root, truth):
    table = truth("file,label", f"{root}/test/b.jpg,x")
    assert labels(read_labelled(root, table)) == {"test/b.jpg": "x"}


@pytest.mark.parametrize(("on_disk", "typed"), [("e\u0301", "\xe9"), ("\xe9", "e\u0301")])
def test_accents_match_in_either_form(root, write, truth, on_disk, typed):
    write(f"{on_disk}.jpg")
    [photo] = read_labelled(root, truth("file,label", f"{typed}.jpg,{typed}")).photos
    assert (photo.file, photo.label) == (f"{on_disk}.jpg", "\xe9")


@pytest.mark.parametrize("at", ["truth.csv", "../elsewhere/truth.csv"])
def test_a_table_of_the_whole_set_serves_for_one_of_its_folders(root, truth, at):
    table = truth("file,label", "train/b.jpg,x", "train/c.jpg,x", "test/b.jpg,y", at=at)
    labelled = read_labelled(root / "test", table)
    assert labels(labelled) == {"b.jpg": "y"}
    assert "train/b.jpg and 1 more" in labelled.notes[0]
    assert labelled.notes[1] == "Left out photos that have no label: c.jpg."


def test_paths_may_start_at_the_table(root, truth):
    table = truth("file,label", "b.jpg,x", "../train/a.jpg,y", at="test/truth.csv")
    assert labels(read_labelled(root, table)) == {"test/b.jpg": "x", "train/a.jpg": "y"}


def test_a_label_typed_in_several_ways_is_one_class(root, truth):
    rows = ["train/a.jpg,barn owl", "test/b.jpg,Barn  owl", "test/c.jpg,Barn\xa0owl"]
    labelled = read_labelled(root, truth("file,label", *rows, "test/b.jpg,BARN OWL"))
    assert [photo.label for photo in labelled.photos] == ["Barn owl"] * 3
    assert '"barn owl" as "Barn owl"' in labelled.notes[0]


def test_the_labels_of_a_run_are_a_truth(root, write, tmp_path):
    write("-a.jpg", "broken.jpg")
    rows = [Label(file="-a.jpg", label="+Laburnocytisus", status="ok")]
    write_labels(tmp_path / "labels.csv", [*rows, Label(file="broken.jpg", status="failed")])
    labelled = read_labelled(root, tmp_path / "labels.csv")
    assert labels(labelled) == {"-a.jpg": "+Laburnocytisus"}
    assert labelled.photos[0].columns["status"] == "ok"
    assert labelled.notes == ["Left out photos that have no label: broken.jpg."]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["file,label", "b,x"], '0 of its 1 files .* lists "b", .* like "test/b.jpg"'),
        (["file,label", "test/b.jpg,x", "y.jpg,x", "z.jpg,x"], "1 of its 3 files"),
        (["file,label", "../outside.jpg,x"], "0 of its 1 files"),
        (["file,label", "test/b.jpg,x", "./test/b.jpg,y"], 'row 3: .* twice, as "y" .* row 2'),
        (["file,label,split", "test/b.jpg,x,train", "test/b.jpg,x,test"], "listed twice"),
        (["file,label", "test/b.jpg,NA", "test/c.jpg,"], "no row has a label"),
        (["file,colour", "test/b.jpg,red"], 'no header row with "file" and "label"'),
    ],
)
def test_a_table_that_cannot_be_trusted_is_refused(root, write, truth, lines, message):
    write("../outside.jpg")
    with pytest.raises(FinenameError, match=message):
        read_labelled(root, truth(*lines))
