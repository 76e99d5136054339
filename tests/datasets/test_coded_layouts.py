"""Stanford Online Products and UFGVC, whose classes are codes."""

from finename.datasets.reading import read_labelled


def test_online_products_have_a_header_and_a_kind(root, write):
    header = "image_id class_id super_class_id path\n"
    write("Ebay_train.txt", text=f"{header}1 1 1 bicycle_final/1_0.JPG\n")
    write("Ebay_test.txt", text=f"{header}59552 11319 4 coffee_maker_final/2_0.JPG\n")
    write("bicycle_final/1_0.JPG", "coffee_maker_final/2_0.JPG")
    labelled = read_labelled(root)
    assert [(p.label, p.split) for p in labelled.photos] == [("1", "train"), ("11319", "test")]
    assert labelled.lineages == {"1": ("bicycle",), "11319": ("coffee maker",)}
    assert not labelled.has_names


def test_leaves_are_numbered_cultivars(root, write):
    write("anno/train.txt", text="1_1.png 1\r\nleaf 2.png 80\r\n\r\n")
    write("anno/test.txt", text="1_2.png 1\n")
    write("images/1_1.png", "images/1_2.png", "images/leaf 2.png")
    labelled = read_labelled(root)
    assert [(p.file, p.label, p.split) for p in labelled.photos] == [
        ("images/1_1.png", "1", "train"),
        ("images/1_2.png", "1", "test"),
        ("images/leaf 2.png", "80", "train"),
    ]
    assert not labelled.has_names
