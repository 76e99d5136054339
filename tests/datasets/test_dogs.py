import numpy as np
from scipy.io import savemat

from finename.datasets.reading import read_labelled

SHIH_TZU = "n02086240-Shih-Tzu/n02086240_1011"
COONHOUND = "n02089078-black-and-tan_coonhound/n02089078_1"


def test_hyphens_stay_in_a_breed_and_the_box_goes_round_every_dog(root, write, voc):
    for split, stem in (("train", SHIH_TZU), ("test", COONHOUND)):
        write(f"Images/{stem}.jpg")
        files = np.array([[f"{stem}.jpg"]], dtype=object)
        savemat(root / f"{split}_list.mat", {"file_list": files})
    write(f"Annotation/{SHIH_TZU}", text=voc((10, 20, 30, 40), (25, 5, 60, 35)))
    labelled = read_labelled(root)
    assert [(photo.label, photo.split, photo.box) for photo in labelled.photos] == [
        ("Shih-Tzu", "train", (10, 5, 60, 40)),
        ("black-and-tan coonhound", "test", None),
    ]
    assert "from ImageNet" in labelled.notes[0]
