import json

import pytest
from torchvision.datasets import INaturalist

from finename.datasets.reading import read_labelled

RANKS = ("kingdom", "phylum", "class", "order", "family", "genus")
GANNET = ("Animalia", "Chordata", "Aves", "Suliformes", "Sulidae", "Morus")
MULBERRY = ("Plantae", "Tracheophyta", "Magnoliopsida", "Rosales", "Moraceae", "Morus")
FOLDERS = [f"00000_{'_'.join(GANNET)}_bassanus", f"00001_{'_'.join(MULBERRY)}_alba"]


def taxon(key, name, path=(), **more):
    return {"id": key, "name": name, **dict(zip(RANKS, path, strict=False)), **more}


@pytest.fixture
def split(write):
    """Write a split's list with one photo of each category, and those photos."""

    def write_split(name, files, categories):
        places = [
            {"latitude": 56.1, "longitude": -2.6},
            {"latitude": None, "longitude": float("nan")},
        ]
        listed = {
            "images": [{"id": 70 + n, "file_name": f} | places[n] for n, f in enumerate(files)],
            "annotations": [{"image_id": 70 + n, "category_id": n} for n in (1, 0)],
            "categories": categories,
        }
        write(*files)
        write(f"{name}.json", text=json.dumps(listed))

    return write_split


@pytest.fixture
def of_2021(root, split):
    categories = [
        taxon(0, "Morus bassanus", GANNET, common_name="Northern Gannet"),
        taxon(1, "Morus alba", MULBERRY, common_name=None),
    ]
    for name in ("train_mini", "val"):
        split(name, [f"{name}/{folder}/a.jpg" for folder in FOLDERS], categories)
    return root


def test_lineages_agree_with_torchvision_and_keep_two_genera_of_one_name_apart(of_2021):
    ours = read_labelled(of_2021, split="val")
    (of_2021 / "val").rename(of_2021 / "2021_valid")
    theirs = INaturalist(of_2021, "2021_valid")
    assert [ours.lineages[photo.label] for photo in ours.photos] == [
        tuple(theirs.category_name(rank, ids[rank]) for rank in RANKS)
        for ids in theirs.categories_map
    ]
    assert ours.lineages == {"Morus bassanus": GANNET, "Morus alba": MULBERRY}


def test_common_names_are_aliases_and_a_missing_location_is_blank(of_2021):
    labelled = read_labelled(of_2021, split="test")
    assert labelled.aliases == {"Morus bassanus": ("Northern Gannet",)}
    assert [(p.columns["latitude"], p.columns["longitude"]) for p in labelled.photos] == [
        ("56.1", "-2.6"),
        ("", ""),
    ]
    assert read_labelled(of_2021).select("train").splits == ["train_mini"]


def test_scrambled_names_are_codes_until_the_real_ones_are_there(root, write, split):
    files = [f"train_val2018/Aves/{n}/a.jpg" for n in (0, 1)]
    split("val2018", files, [taxon(0, "0"), taxon(1, "1")])
    assert not read_labelled(root).has_names
    namesakes = [taxon(0, "Morus alba", GANNET), taxon(1, "Morus alba", MULBERRY)]
    write("categories.json", text=json.dumps(namesakes))
    labelled = read_labelled(root)
    assert labelled.has_names
    assert labelled.labels == ["Morus alba (Moraceae)", "Morus alba (Sulidae)"]


def test_a_list_cannot_lead_out_of_the_folder(of_2021, write):
    listed = json.loads((of_2021 / "val.json").read_bytes())
    listed["images"][0]["file_name"] = str(write("../outside.jpg").resolve())
    write("val.json", text=json.dumps(listed))
    assert read_labelled(of_2021, split="val").labels == ["Morus alba"]


def test_class_folders_beside_another_list_stay_class_folders(root, write):
    write("train/wren/a.jpg", "train/rook/b.jpg", "train.json")
    assert read_labelled(root).layout == "class folders"
