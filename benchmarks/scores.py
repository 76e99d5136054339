"""Labels against the truth, in points out of 100."""

import numpy as np

from benchmarks.fitting import Labels
from benchmarks.photo_sets import PhotoSet
from finename.arrays import Floats, Mask
from finename.audit import truth
from finename.metrics.matching import matched
from finename.progress import Progress


def right(labels: Labels, photos: PhotoSet) -> Mask:
    return matched(labels.ids, photos.truth)


def cacc(labels: Labels, photos: PhotoSet) -> float:
    return float(100 * right(labels, photos).mean())


def name_cosines(labels: Labels, photos: PhotoSet) -> Floats:
    """Their mean is sACC."""
    found = [each.name for each in labels.classes]
    return truth.name_cosines(found, photos.truth.tolist(), Progress())


def has_true_name(labels: Labels, photos: PhotoSet) -> Mask:
    _, firsts, found = np.unique(labels.ids, return_index=True, return_inverse=True)
    true_names, true = np.unique(photos.truth, return_inverse=True)
    same = truth.same_names([labels.classes[first] for first in firsts], true_names.tolist())
    is_named: Mask = same[found, true]
    return is_named


def with_interval(values: Floats | Mask, photos: PhotoSet) -> str:
    """The mean, and half the width of its 95% interval. Photos of a class err together."""
    by_class = np.array([values[rows].mean() for rows in photos.classes])
    return f"{100 * values.mean():.1f} ± {196 * by_class.std(ddof=1) / len(by_class) ** 0.5:.1f}"
