"""Classes that do not hold together, and photos that do not fit their class."""

import numpy as np
from scipy import ndimage

from finename.arrays import Floats
from finename.audit import plots
from finename.audit.audited import Audited
from finename.audit.checks.class_sizes import RARE
from finename.audit.findings import (
    Block,
    Gallery,
    Plot,
    Section,
    Severity,
    Shown,
    Strip,
    Table,
    Worry,
    listed,
    percent,
)
from finename.methods.diagnostics import cohesion
from finename.plurals import counted

_UNSTABLE = 0.5
_LEAST_CLASS = 4
# In robust standard deviations. The usual 3.5 would list one ordinary photo in twenty.
_FAR = 5
_MAD_TO_DEVIATION = 1.4826


def stability(audited: Audited, looks: Floats) -> Section:
    places, classes, sizes = np.unique(audited.labels, return_inverse=True, return_counts=True)
    overlaps = cohesion.stability(looks, classes)
    order = np.argsort(overlaps, kind="stable")[: np.count_nonzero(sizes > 1)]
    judged = [(audited.predictions.classes[places[k]], sizes[k], overlaps[k]) for k in order]
    worries = []
    if unstable := [
        each.name for each, size, overlap in judged if overlap < _UNSTABLE and size >= RARE
    ]:
        text = (
            f"{counted(len(unstable), 'class falls', 'classes fall')} apart when the photos are "
            f"resampled: {listed(unstable)}."
        )
        worries.append(Worry(Severity.WARNING, text))
    rows = [[each.name, f"{size:,}", percent(overlap)] for each, size, overlap in judged]
    blocks: list[Block] = [
        f"In each of {cohesion.ROUNDS} rounds, the classes are built again by looks alone from a "
        "random half of their photos, and the other half are sorted into them. Stability is the "
        "overlap of the photos that a class had with those that it gets. A class of one photo has "
        "none.",
        Table(["Class", "Photos", "Stability"], rows, "Class by class"),
    ]
    if judged:
        caption = f"Under {_UNSTABLE:.0%}, a class of {RARE} photos or more is said to fall apart."
        blocks.insert(1, Plot(plots.by_class(overlaps[order].tolist(), "Stability"), caption))
    figures = [{"id": each.id, "name": each.name, "stability": value} for each, _, value in judged]
    return Section("stability", "Stability", {"classes": figures}, worries, blocks)


def outliers(audited: Audited, looks: Floats) -> Section:
    _, classes, sizes = np.unique(audited.labels, return_inverse=True, return_counts=True)
    rows = np.flatnonzero(sizes[classes] >= _LEAST_CLASS)
    scores = np.zeros(len(rows))
    if len(rows):
        cosines = cohesion.own_cosines(looks, classes)[rows]
        gaps = ndimage.median(cosines, classes[rows], classes[rows]) - cosines
        scores = gaps / max(_MAD_TO_DEVIATION * np.median(np.abs(gaps)), 0.01)
    order = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores > _FAR)]
    names = audited.predictions.names
    found = [(row, names[audited.labels[row]]) for row in rows[order].tolist()]
    worries, text = [], "No photo is far from the rest of its class."
    if found:
        worry = f"{counted(len(found), 'photo looks', 'photos look')} unlike the rest of the class."
        worries.append(Worry(Severity.NOTE, worry))
        text = f"{worry} Each may be of another kind, or only an odd view. The farthest come first."
    return Section(
        "outliers",
        "Outliers",
        {"photos": [{"file": audited.files[row], "label": name} for row, name in found]},
        worries,
        [text, Gallery("", [Strip("", [Shown(row, name) for row, name in found])])],
        {"outlier_score": dict(zip(rows, scores.round(2), strict=True))},
    )
