import numpy as np
import pytest
from PIL import Image

from finename.datasets.folder import ChosenPhotos
from finename.datasets.labelled import Box, LabelledPhoto
from finename.photos.loader import open_photo


def test_only_the_chosen_photos_are_in_the_folder(root, write):
    write("a.jpg", "b.jpg", "c.jpg")
    folder = ChosenPhotos(root, [LabelledPhoto("c.jpg", "x"), LabelledPhoto("a.jpg", "y")])
    assert [file.path for file in folder.scan()] == ["a.jpg", "c.jpg"]


@pytest.mark.parametrize("name", ["a.jpg", "a.png"])
@pytest.mark.parametrize(("orientation", "size"), [(1, (128, 64)), (6, (64, 128))])
def test_a_crop_is_cut_from_the_stored_pixels_and_is_another_photo(root, name, orientation, size):
    stored = Image.new("RGB", (128, 96), "white")
    stored.paste("black", (0, 64, 128, 96))
    exif = Image.Exif()
    exif[0x0112] = orientation
    stored.save(root / name, exif=exif)

    photo = ChosenPhotos(root, [LabelledPhoto(name, "x", crop=Box(0, 0, 128, 64))]).open(name)

    assert (photo.width, photo.height) == photo.pixels().size == size
    assert min(photo.pixels(16).size) == 16
    assert np.min(photo.pixels()) > 240
    assert np.min(photo.pixels(16)) > 240
    assert photo.digest != open_photo(root / name).digest
