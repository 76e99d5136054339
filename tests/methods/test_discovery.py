from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from toy_photos import TEXT_WIDTH, no_pins, toy_evidence

from finename.arrays import unit
from finename.methods.discovery.finding import discover
from finename.methods.discovery.grouping import for_class_sizes, group
from finename.methods.discovery.inputs import PhotosAndNames, sharpness
from finename.methods.discovery.name_choice import choose_names
from finename.methods.discovery.tuning import Tuning
from finename.methods.partition import FREE, Pins
from finename.metrics.matching import matched

LEAST_FIT = 17.0


def classes_of(inputs, pins=None, least_fit=LEAST_FIT):
    pins = pins or no_pins(inputs)
    found = discover(inputs, pins, Tuning(), least_fit)
    return choose_names(inputs, found, pins, least_fit, Tuning())


@pytest.mark.parametrize("sizes", [[8] * 6, [3] * 12, [60, 20, 6, 2], [25], [1], [1, 1]])
def test_finds_the_kinds_and_their_names(sizes):
    inputs, truth = toy_evidence(sizes)
    found = classes_of(inputs)
    assert found.names[found.classes].tolist() == truth.tolist()
    assert not found.unnamed.any()


def test_synonyms_do_not_split_a_kind():
    inputs, truth = toy_evidence([30] * 4, synonyms=3)
    assert len(set(inputs.best_names())) > 6
    found = classes_of(inputs)
    assert len(found.names) == 4
    assert (found.names[found.classes] // 3).tolist() == truth.tolist()


def test_looks_correct_a_photo_that_its_name_misleads():
    inputs, truth = toy_evidence([12] * 5)
    texts = inputs.names.texts
    inputs.photos[0, :TEXT_WIDTH] = (0.45 * texts[0] + 0.55 * texts[1]) / 21
    assert inputs.best_names()[0] == 1
    found = classes_of(inputs)
    assert found.names[found.classes].tolist() == truth.tolist()


def test_kinds_with_no_name_become_unnamed_classes():
    inputs, truth = toy_evidence([10] * 6)
    found = classes_of(inputs.of_names(np.arange(3, len(inputs.names))))
    assert matched(found.classes, truth).all()
    assert found.unnamed[found.classes].tolist() == (truth < 3).tolist()


def test_a_closed_list_leaves_no_class_unnamed():
    inputs, _ = toy_evidence([10] * 6)
    found = classes_of(inputs.of_names(np.arange(3, 6)), least_fit=None)
    assert sorted(found.names) == [0, 1, 2]
    assert not found.unnamed.any()


def test_unrelated_photos_are_not_grouped_for_want_of_a_name():
    inputs, _ = toy_evidence([1] * 8, noise=3, general=True)
    assert len(classes_of(inputs).names) == 8


def test_pinned_photos_keep_a_split_and_a_merge_and_new_kinds_get_classes():
    inputs, truth = toy_evidence([10] * 4)
    pinned = np.repeat([0, 1, 2, 2, FREE], [5, 5, 10, 10, 10])
    found = classes_of(inputs, Pins(pinned, np.array([0, 10, 1]), np.zeros(3, dtype=bool)))
    assert found.names[found.classes].tolist() == np.repeat([0, 10, 1, 3], [5, 5, 20, 10]).tolist()
    assert len(set(found.classes[truth == 3])) == 1


def test_each_domain_gets_its_own_expert():
    (first, truth), (second, _) = (toy_evidence([8] * 3, seed=s, strays=0) for s in (1, 2))
    names = first.names[np.tile(np.arange(3), 2)]
    texts = np.vstack([first.names.texts, second.names.texts])
    inputs = replace(
        first.of_photos(np.tile(np.arange(24), 2)).of_names(np.tile(np.arange(3), 2)),
        photos=np.vstack([first.photos, second.photos]),
        names=replace(names, texts=texts, domains=np.repeat([0, 1], 3)),
    )
    found = classes_of(inputs)
    assert found.names[found.classes].tolist() == [*truth, *(truth + 3)]
    assert found.experts[found.classes].tolist() == [0] * 24 + [1] * 24


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.lists(st.integers(1, 9), min_size=1, max_size=6), st.integers(0, 99), st.floats(0, 2))
def test_any_folder_gives_a_partition_that_ignores_the_order_of_its_photos(sizes, seed, noise):
    inputs, _ = toy_evidence(sizes, seed=seed, noise=noise)
    order = np.random.default_rng(seed).permutation(len(inputs))
    found, shuffled = classes_of(inputs), classes_of(inputs.of_photos(order))
    assert sorted(set(found.classes)) == list(range(len(found.names)))
    named = found.names[~found.unnamed]
    assert len(set(named)) == len(named)
    assert matched(shuffled.classes, found.classes[order]).all()


@pytest.mark.parametrize(
    ("named_sizes", "photo_count", "asks_less"),
    [([3] * 20, 90, True), ([10] * 20, 300, False), ([3] * 4, 20, False), ([1] * 20, 500, False)],
)
def test_groups_may_stand_closer_only_where_many_named_classes_are_small(
    named_sizes, photo_count, asks_less
):
    tuning = for_class_sizes(Tuning(), np.array(named_sizes), photo_count)
    assert (tuning.group_gap < Tuning().group_gap) == asks_less


def test_look_alike_products_stay_apart_where_the_named_classes_are_as_small():
    random = np.random.default_rng(0)

    def apart(count, length):
        return length * unit(random.standard_normal((count, 200)))

    brands = np.repeat(apart(8, 1.0), 3, axis=0) + apart(1, 1.5)
    photos = np.repeat(brands + apart(24, 0.7), 10, axis=0) + apart(240, 0.9)
    photos = np.hstack([unit(half) for half in np.split(photos, 2, axis=1)]).astype("f")
    pins = Pins(np.full(240, FREE), np.zeros(0, int), np.zeros(0, bool))

    def classes(named_sizes):
        return group(photos, 100, pins, for_class_sizes(Tuning(), named_sizes, 480)).max() + 1

    assert (classes(np.array([240])), classes(np.array([10] * 24))) == (8, 24)


@pytest.mark.parametrize("seed", range(3))
def test_names_that_fit_everything_alike_do_not_split_a_few_large_kinds(seed):
    inputs, truth = toy_evidence([80, 50, 20], seed=seed, strays=300)
    # What these names tell apart has nothing to do with the kinds.
    kinds = np.linalg.qr(inputs.pooled(truth).photos[:, :TEXT_WIDTH].T).Q
    noise = unit(np.random.default_rng(seed).standard_normal((300, TEXT_WIDTH)))
    texts = (
        6 * (noise - noise @ kinds @ kinds.T)
        + 20 * unit(inputs.photos[:, :TEXT_WIDTH].mean(axis=0))
    ).astype(np.float32)
    names = replace(inputs.names[np.arange(300)], texts=texts)
    inputs = PhotosAndNames(
        inputs.photos, names, inputs.said[:, :300], sharpness(inputs.photos, texts)
    )
    assert len(set(inputs.best_names())) > 10

    assert matched(classes_of(inputs, least_fit=5.0).classes, truth).all()
