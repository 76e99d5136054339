"""The README's accuracy must not fall unnoticed. The benchmarks measure it in full."""

import numpy as np
from real_photos import DOGS, FLOWERS, LATER_FLOWER, copy_kinds

import finename
from finename.metrics.matching import clustering_accuracy


def test_flowers_and_dogs_get_their_classes_and_names_with_no_option(tmp_path, run):
    photos = tmp_path / "photos"
    truth = copy_kinds("flowers", [*FLOWERS, LATER_FLOWER], photos)
    truth |= copy_kinds("dogs", DOGS, photos)

    labels = finename.discover(photos, run).labels

    true = [truth[each.file].lower() for each in labels]
    is_named = np.array([each.label.lower() for each in labels]) == true
    is_ok = np.array([each.status == "ok" for each in labels])
    # All 88 are right. The margin is for int8, which rounds differently on other processors.
    assert clustering_accuracy([each.class_id for each in labels], true) >= 0.96
    assert is_named.mean() >= 0.85
    assert is_named[is_ok].all()
    assert is_ok.mean() >= 0.45
