"""What a truth table says besides the labels, and reading one with no photos at hand."""

from pathlib import Path

import pytest

from finename.datasets.truth_table import match_truth_table
from finename.errors import FinenameError


@pytest.fixture
def read(write):
    """A table with more headings, and a row of wrens, "0.jpg" and so on, for each line of cells."""

    def read_rows(headings, *lines, label="Wren"):
        rows = [f"{n}.jpg,{label},{cells}" for n, cells in enumerate(lines)]
        table = write("truth.csv", text="\n".join([f"file,label,{headings}", *rows]))
        return match_truth_table(table, [f"{n}.jpg" for n in range(len(lines))], table.parent)

    return read_rows


@pytest.mark.parametrize(
    ("headings", "cells"),
    [
        ("head_xmin,head_ymin,head_xmax,head_ymax", "10,20,40,60"),
        ("Y Max,X Max,Y Min,X Min", "60,40,20,10"),
        ("bbox_x1,bbox_y1,bbox_x2,bbox_y2", '"10,0",20.0,4e1,60'),
        ("left,top,right,bottom", "10,20,40,60"),
        ("box_x,box_y,box_width,box_height", "10,20,30,40"),
    ],
)
def test_a_box_is_read_from_corners_or_from_a_size(read, headings, cells):
    [photo] = read(f"{headings},site", f"{cells},moor").photos
    assert (photo.box, photo.parts, photo.columns) == ((10, 20, 40, 60), {}, {"site": "moor"})


@pytest.mark.parametrize(
    "cells", ["0.1,0.2,0.8,0.9", "40,20,10,60", "1,2,,4", "1,2,inf,4", "a,b,c,d"]
)
def test_a_bad_box_costs_only_that_box(read, cells):
    labelled = read("xmin,ymin,xmax,ymax", cells, ",,,NA")
    assert [photo.box for photo in labelled.photos] == [None, None]
    assert labelled.notes == [
        "Left out boxes that are not four numbers of pixels round an area: 0.jpg."
    ]


def test_visible_parts_attributes_and_the_group_are_read(read):
    headings = "left_eye_x,left_eye_y,bill_x,bill_y,attributes,Observation ID"
    first, second = read(headings, "5,6,-1,-1,brown; barred,77", ",,0,0,,NA").photos
    assert (first.parts, first.attributes) == ({"left eye": (5, 6)}, ("brown", "barred"))
    assert (second.parts, second.attributes) == ({}, ())
    assert (first.group, second.group) == ("77", None)


def test_a_few_large_groups_are_slices_and_not_ids(read):
    assert read("group", *"aab").photos[0].group == "a"
    photo = read("group", *["adult", "young"] * 60).photos[0]
    assert (photo.group, photo.columns) == (None, {"group": "adult"})


@pytest.mark.parametrize(
    ("headings", "cells"),
    [
        ("hierarchy", "Birds > Wrens/allies > wren"),
        ("Lineage", "Birds|Wrens/allies"),
        ("taxonomy", "Birds -> Wrens/allies"),
        ("family,genus,order", "Wrens/allies,NA,Birds"),
    ],
)
def test_a_lineage_goes_from_broad_to_narrow_without_the_label(read, headings, cells):
    assert read(headings, cells).lineages == {"Wren": ("Birds", "Wrens/allies")}


def test_the_commonest_of_several_lineages_wins(read):
    labelled = read("hierarchy", "Fish", "Birds", "birds", "")
    assert labelled.lineages == {"Wren": ("Birds",)}
    assert labelled.notes == ["Took the commonest hierarchy of each label that has several: Wren."]


@pytest.mark.parametrize(
    ("label", "is_name"), [("17", False), ("class_17", False), ("n01440764", False), ("A320", True)]
)
def test_codes_are_not_names(read, label, is_name):
    assert read("site", "moor", label=label).has_names == is_name


@pytest.mark.parametrize("listed", ["a/b.jpg", "./a/b.jpg", "a\\b.jpg", "{root}/a/b.jpg"])
def test_files_keep_their_spelling_and_need_not_exist(write, tmp_path, listed):
    gone = tmp_path / "gone"
    file = listed.format(root=gone)
    table = write("truth.csv", text="file,label\na/b.jpg,Wren")
    assert [photo.file for photo in match_truth_table(table, [file], gone).photos] == [file]


@pytest.mark.parametrize(
    ("rows", "message"),
    [("z.jpg,x", "0 of its 1 files are in guesses.csv"), ("a.jpg,x\na.jpg,y", "listed twice")],
)
def test_a_table_that_does_not_fit_the_files_is_refused(root, write, rows, message):
    table = write("truth.csv", text=f"file,label\n{rows}")
    with pytest.raises(FinenameError, match=message):
        match_truth_table(table, ["a.jpg"], root, Path("guesses.csv"))


def test_thousands_are_read_where_the_table_shows_them_and_else_noted(read):
    labelled = read("xmin,ymin,xmax,ymax", '0,0,"1,400",9', "0,0,850,9")
    assert [photo.box.right for photo in labelled.photos] == [1400, 850]
    labelled = read("xmin,ymin,xmax,ymax", '0,0,"1,400",9')
    assert labelled.photos[0].box is None
    assert any('"1,400" under xmax could be 1400 or 1.4' in note for note in labelled.notes)
