"""Whether `confidence` means what it says, and whether `predict` knows a stranger."""

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks import draws, scores, table
from benchmarks.fitting import fit
from benchmarks.photo_sets import NAMES, PhotoSet, load
from finename.metrics.calibration import accuracy_of_surer_half, expected_calibration_error

_OPEN_SET_DRAWS = 5


def main() -> None:
    sets = list(map(load, NAMES))
    labels = [fit(each).labels(each.test) for each in sets]
    pairs = [
        (own.confidence, scores.right(own, each.test))
        for own, each in zip(labels, sets, strict=True)
    ]
    pairs.append((np.concatenate([p[0] for p in pairs]), np.concatenate([p[1] for p in pairs])))
    table.header("", *NAMES, "all")
    table.row("ECE", *(100 * expected_calibration_error(*pair) for pair in pairs))
    table.row("Right in the surer half", *(100 * accuracy_of_surer_half(*pair) for pair in pairs))
    for title, seen in (("new photos", False), ("photos that were in the run", True)):
        figures = np.array([_open_set(each, seen=seen) for each in sets])
        auroc, strangers, known = np.vstack([figures, figures.mean(axis=0)]).T.tolist()
        table.row(f"AUROC, against {title} of known kinds", *(f"{each:.3f}" for each in auroc))
        if not seen:
            table.row("Kept-out kinds called `unknown`", *strangers)
            table.row("Known kinds called `unknown`", *known)


def _open_set(photos: PhotoSet, *, seen: bool) -> list[float]:
    """A fifth of the classes are kept out. Unless `seen`, so are the photos that are scored."""
    figures = []
    for seed in range(_OPEN_SET_DRAWS):
        is_out = draws.in_some_classes(photos, len(photos.classes) // 5, seed)
        scored = photos.is_test if seen else np.random.default_rng(seed).random(len(is_out)) < 0.25
        labels = fit(photos[~is_out & (seen | ~scored)]).predict(photos[scored])
        unknown, is_out = 100 * (labels.status == "unknown"), is_out[scored]
        auroc = roc_auc_score(~is_out, labels.confidence)
        figures.append([auroc, unknown[is_out].mean(), unknown[~is_out].mean()])
    return list(np.mean(figures, axis=0))
