"""Seeded parts of a set, shaped as users' folders are."""

import numpy as np

from benchmarks.photo_sets import PhotoSet

DRAWS = 20


def long_tail(photos: PhotoSet, seed: int) -> PhotoSet:
    """From 11 photos a class down to 1, falling geometrically."""
    random, classes = np.random.default_rng(seed), photos.classes
    sizes = random.permutation(np.geomspace(11, 1, len(classes)).round().astype(int))
    kept = [random.permutation(rows)[:size] for rows, size in zip(classes, sizes, strict=True)]
    return photos[np.concatenate(kept)]


def few_classes(photos: PhotoSet, count: int, seed: int) -> PhotoSet:
    classes = photos.classes
    chosen = np.random.default_rng(seed).choice(len(classes), count, replace=False)
    return photos[np.concatenate([classes[each] for each in chosen.tolist()])]


def in_some_classes(photos: PhotoSet, count: int, seed: int) -> np.ndarray:
    """True for the photos of `count` classes."""
    chosen = np.random.default_rng(seed).choice(np.unique(photos.truth), count, replace=False)
    return np.isin(photos.truth, chosen)
