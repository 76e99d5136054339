import pytest

from finename.datasets.reading import read_labelled
from finename.errors import FinenameError

EIDER, BRANT = "0000139e-21dc-4d0c-bfe1-4cae3c85c829", "0000d9fc-4e02-4c06-a0af-a55cfb16b12b"


@pytest.fixture
def cub(root, write):
    albatross, auklet = "001.Black_footed_Albatross", "005.Crested_Auklet"
    write(f"images/{albatross}/a.jpg", f"images/{auklet}/b.jpg")
    write("images.txt", text=f"1 {albatross}/a.jpg\n2 {auklet}/b.jpg\n")
    write("classes.txt", text=f"1 {albatross}\n2 {auklet}\n")
    write("image_class_labels.txt", text="2 2\n1 1\n")
    write("train_test_split.txt", text="1 0\n2 1\n")
    write("bounding_boxes.txt", text="1 60.0 27.0 325.0 304.0\n2 1.0 2.0 3.0 4.0\n")
    write("parts/parts.txt", text="1 back\n2 left eye\n")
    write("parts/part_locs.txt", text="1 1 0.0 0.0 0\n1 2 312.0 182.0 1\n")
    write("../attributes.txt", text="1 has_bill_shape::curved_(up_or_down)\n2 has_size::small\n")
    lines = "1 1 1 3 27.7\n1 2 0 1 27.7\n2 1 0 1 0  1.5\n2 2 1 4 0  1.5\n"
    write("attributes/image_attribute_labels.txt", text=lines)
    return root


@pytest.fixture
def nabirds(root, write):
    write("images/0295/a.jpg", "images/0313/b.jpg")
    write("images.txt", text=f"{EIDER} 0295/a.jpg\n{BRANT} 0313/b.jpg\n")
    names = "0 Birds\n1 Ducks, Geese, and Swans\n81 Common Eider\n90 Brant\n313 Brant\n"
    write("classes.txt", text=f"{names}295 Common Eider (Adult male)\n")
    write("hierarchy.txt", text="1 0\n81 1\n90 1\n295 81\n313 90\n")
    write("image_class_labels.txt", text=f"{EIDER} 295\n{BRANT} 313\n")
    write("train_test_split.txt", text=f"{EIDER} 1\n{BRANT} 0\n")
    return root


def test_cub_has_boxes_visible_parts_and_present_attributes(cub):
    labelled = read_labelled(cub)
    albatross, auklet = labelled.photos
    assert labelled.layout == "CUB-200-2011"
    assert (albatross.label, albatross.split) == ("Black footed Albatross", "test")
    assert albatross.box == (60, 27, 385, 331)
    assert albatross.parts == {"left eye": (312, 182)}
    assert albatross.attributes == ("has bill shape: curved (up or down)",)
    assert (auklet.parts, auklet.attributes) == ({}, ("has size: small",))
    assert read_labelled(cub, split="train").photos == [auklet]


def test_attributes_go_by_number_where_their_names_were_left_behind(cub):
    (cub.parent / "attributes.txt").unlink()
    assert read_labelled(cub).photos[0].attributes == ("attribute 1",)


def test_nabirds_has_uuids_gaps_and_a_hierarchy(nabirds):
    labelled = read_labelled(nabirds)
    assert labelled.layout == "NABirds"
    assert [(photo.label, photo.split) for photo in labelled.photos] == [
        ("Common Eider (Adult male)", "train"),
        ("Brant", "test"),
    ]
    assert labelled.lineages == {
        "Common Eider (Adult male)": ("Birds", "Ducks, Geese, and Swans", "Common Eider"),
        "Brant": ("Birds", "Ducks, Geese, and Swans"),
    }


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("hierarchy.txt", "295 81\n81 295\n"),
        ("image_class_labels.txt", f"{EIDER} 7\n"),
        ("train_test_split.txt", f"{EIDER} yes\n"),
        ("bounding_boxes.txt", f"{EIDER} 1 2 3\n"),
        ("classes.txt", "295\n"),
    ],
)
def test_a_damaged_list_is_named(nabirds, write, file, text):
    write(file, text=text)
    with pytest.raises(FinenameError, match=f"{file} is damaged"):
        read_labelled(nabirds)
