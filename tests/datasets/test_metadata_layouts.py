"""HAM10000, Danish Fungi and BIOSCAN, whose labels are in a table beside the photos."""

from collections import defaultdict

import pytest

from finename.datasets.layouts import annotations
from finename.datasets.reading import read_labelled
from finename.errors import FinenameError


def test_ham10000_is_split_by_lesion(root, write):
    lines = ["lesion_id,image_id,dx,dx_type,age,sex,localization"]
    for n in range(200):
        write(f"HAM10000_images_part_{1 + n % 2}/ISIC_{n:07d}.jpg")
        lines.append(f"HAM_{n // 2:07d},ISIC_{n:07d},{'mel' if n < 50 else 'nv'},histo,,male,ear")
    write("HAM10000_metadata.csv", text="\n".join(lines))
    labelled = read_labelled(root)
    splits = defaultdict(set)
    for photo in labelled.photos:
        splits[photo.group].add(photo.split)
    assert list(map(len, splits.values())) == [1] * 100
    assert 20 <= len(read_labelled(root, split="test").photos) <= 60
    assert labelled.aliases == {"melanocytic nevus": ("nv",), "melanoma": ("mel",)}
    first = labelled.photos[0]
    assert first.columns == {"dx_type": "histo", "sex": "male", "localization": "ear"}

    write("HAM10000_metadata.csv", text="\r\n".join(lines[:2]).replace(",", ";"))
    [alone] = read_labelled(root).photos
    assert alone == first


def test_a_table_without_its_photos_says_so(root, write):
    write("HAM10000_metadata.csv", text="lesion_id,image_id,dx\nHAM_1,ISIC_1,nv")
    with pytest.raises(FinenameError, match="none of the photos that HAM10000 lists"):
        read_labelled(root)


@pytest.fixture
def fungi(root, write):
    header = "gbifID,image_path,scientificName,species,kingdom,family,genus,Habitat"
    agaric = '"Amanita muscaria (L.) Lam., 1783",Amanita muscaria,Fungi,Amanitaceae,Amanita,park'
    train = [
        f"1.0,1-1.JPG,{agaric}",
        f"2.0,2-1.JPG,{agaric}".replace(" ", "\xa0"),
        "3,3-1.JPG,Mycena pura var. a,Mycena pura,Fungi,,Mycena,bog",
        "4,4-1.JPG,Diplocarpon F.A.Wolf,,Fungi,,,bog",
    ]
    test = [f"2,2-2.JPG,{agaric}", "5,5-1.JPG,Mycena pura var. b,Mycena pura,Fungi,,Mycena,bog"]
    write("DF20-train_metadata_PROD.csv", text="an older revision")
    write("DF20-train_metadata_PROD-2.csv", text="\n".join([header, *train]))
    write("DF20-public_test_metadata_PROD-2.csv", text="\n".join([header, *test]))
    write(*(f"DF20_300/{stem}.jpg" for stem in ("1-1", "2-1", "2-2", "3-1", "4-1", "5-1")))
    return root


def test_df20_keeps_its_classes_and_no_observation_spans_the_splits(fungi):
    labelled = read_labelled(fungi)
    assert [(p.file, p.label, p.split, p.group) for p in labelled.photos] == [
        ("DF20_300/1-1.jpg", "Amanita muscaria", "train", "1"),
        ("DF20_300/2-2.jpg", "Amanita muscaria", "test", "2"),
        ("DF20_300/3-1.jpg", "Mycena pura var. a", "train", "3"),
        ("DF20_300/4-1.jpg", "Diplocarpon F.A.Wolf", "train", "4"),
        ("DF20_300/5-1.jpg", "Mycena pura var. b", "test", "5"),
    ]
    assert "observation as a test photo: DF20_300/2-1.jpg" in labelled.notes[0]
    assert labelled.lineages["Amanita muscaria"] == ("Fungi", "Amanitaceae", "Amanita")
    assert labelled.photos[0].columns["habitat"] == "park"
    assert read_labelled(fungi, split="train").photos == labelled.select("train").photos


@pytest.mark.parametrize("name", ["DanishFungi2024", "DanishFungi2024-Mini/DanishFungi2024-Mini"])
def test_df24_has_other_tables_of_the_same_photos(root, write, name):
    header = "observationID,scientificName,species,habitat,image_path,class_id"
    row = "{0},Mycena pura (Pers.) P.Kumm.,Mycena pura,bog,{0}-{1}.JPG,0".format
    write(f"{name}-train.csv", text="\n".join([header, row(1, 1), row(1, 2)]))
    write(f"{name}-pubtest.csv", text="\n".join([header, row(2, 1)]))
    write(*(f"DF20_300/{stem}.jpg" for stem in ("1-1", "1-2", "2-1")))
    labelled = read_labelled(root)
    assert (labelled.layout, labelled.labels) == ("DF24", ["Mycena pura"])
    assert [(p.split, p.group) for p in labelled.photos] == [("train", "1")] * 2 + [("test", "2")]
    assert labelled.photos[0].columns["habitat"] == "bog"


@pytest.fixture(params=["whole", "streamed"])
def either_size(request, monkeypatch):
    if request.param == "streamed":
        monkeypatch.setattr(annotations, "MAX_TABLE_BYTES", 10)


@pytest.mark.usefixtures("either_size")
def test_bioscan_5m_has_species_and_chunks(root, write):
    lines = [
        "processid,order,family,genus,species,dna_barcode,country,split,chunk",
        "A1-21,Diptera,Phoridae,Megaselia,Megaselia rufipes,ACGT,Canada,train,0a",
        "A2-21,Diptera,Phoridae,Megaselia,Megaselia rufipes,ACGT,Peru,test,",
        "A3-21,Diptera,,,,ACGT,Peru,pretrain,ff",
    ]
    write("metadata/csv/BIOSCAN_5M_Insect_Dataset_metadata.csv", text="\n".join(lines))
    files = ["images/original_256/test/A2-21.jpg", "images/original_256/train/0a/A1-21.jpg"]
    write(*files, "images/original_256/pretrain/ff/A3-21.jpg")
    labelled = read_labelled(root)
    assert [(p.file, p.split, p.columns["country"]) for p in labelled.photos] == [
        (files[0], "test", "Peru"),
        (files[1], "train", "Canada"),
    ]
    assert labelled.lineages == {"Megaselia rufipes": ("Diptera", "Phoridae", "Megaselia")}


@pytest.mark.usefixtures("either_size")
@pytest.mark.parametrize(
    ("beside", "photos"),
    [("", "bioscan/images"), ("", "images"), ("", "."), ("bioscan1m/", "bioscan1m/images")],
    ids=["archives", "the loader's folder", "moved up", "above the loader's folder"],
)
def test_bioscan_1m_has_the_families_of_flies(root, write, beside, photos):
    lines = [
        "sampleid,order,family,genus,image_file,large_diptera_family,chunk_number",
        "B-1,Diptera,Phoridae,Megaselia,B-1.jpg,validation,18.0",
        "B-2,Diptera,not_classified,not_classified,B-2.jpg,train,18",
        "B-3,Hymenoptera,Apidae,not_classified,B-3.jpg,no_split,18",
    ]
    text = "\n".join(lines).replace(",", "\t")
    table = write(f"{beside}BIOSCAN_Insect_Dataset_metadata.tsv", text=text)
    write(*(f"{photos}/cropped_256/part18/B-{n}.jpg" for n in (1, 2, 3)))
    labelled = read_labelled(root)
    assert [(p.label, p.split, p.group) for p in labelled.photos] == [("Phoridae", "val", "B-1")]
    assert labelled.lineages == {"Phoridae": ("Diptera",)}

    table.write_text("sampleid\torder\nB-1\tDiptera", encoding="utf-8")
    with pytest.raises(FinenameError, match=r"metadata\.tsv"):
        read_labelled(root)
