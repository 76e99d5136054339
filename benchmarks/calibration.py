"""Fits the weights behind `confidence` and `name_confidence`, and tries them on a set left out."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit, logit

from benchmarks import table
from benchmarks.sightings import EVERY_SET, Sightings, sightings, uneven_draw
from finename.arrays import Floats, Mask
from finename.labelling.fitters.default import describing
from finename.methods.discovery import confidence
from finename.methods.discovery.tuning import Tuning
from finename.metrics.calibration import expected_calibration_error
from finename.naming.candidate import PLAIN

# Of each set, with seeds that no other benchmark scores. Together they weigh as much as the set.
_DRAWS = range(100, 106)
_LEAST_OK = 20


class _Cases(NamedTuple):
    features: Floats
    # The log odds that are not fitted here.
    offsets: Floats
    are_right: Floats | Mask
    weights: Floats


def main() -> None:
    cases = {name: _cases_of_set(sightings(name)) for name in EVERY_SET}

    def fitted(names: Sequence[str]) -> Tuning:
        classes, named = (_fit([own[part] for n in names for own in cases[n]]) for part in (0, 1))
        return replace(Tuning(), class_weights=classes, name_weights=named)

    table.header(
        *("Left out", "ECE", "`ok` photos", "True name if `ok`", "Rightly named that are `ok`"),
        *("Have a `safe_name`", "It is right"),
    )
    for name in EVERY_SET:
        photos = sightings(name)
        labels = photos.labels(photos.fit(fitted([each for each in EVERY_SET if each != name])))
        is_ok, is_named = labels.status == "ok", photos.have_true_name(labels)
        table.row(
            name,
            100 * expected_calibration_error(labels.confidence, photos.in_right_class(labels)),
            int(is_ok.sum()),
            *(
                _percent(s) if is_ok.sum() >= _LEAST_OK else ""
                for s in (is_named[is_ok], is_ok[is_named])
            ),
            _percent(np.array(labels.safe_names) != ""),
            _percent(photos.have_true_safe_name(labels)),
        )
    on_all = fitted(EVERY_SET)
    print(f"\nOn all the sets: of classes {on_all.class_weights}, of names {on_all.name_weights}")


def _percent(holds: np.ndarray) -> float | str:
    return float(100 * holds.mean()) if len(holds) else ""


def _cases_of_set(photos: Sightings) -> list[tuple[_Cases, _Cases]]:
    draws = [_cases(uneven_draw(photos, seed), 1 / len(_DRAWS)) for seed in _DRAWS]
    return [_cases(photos, 1), *draws]


def _cases(photos: Sightings, weight: float) -> tuple[_Cases, _Cases]:
    """Of classes and of names, each with a row for each photo."""
    seen: dict[str, Floats] = {}

    def watched(function: Callable[..., Floats]) -> Callable[..., Floats]:
        return lambda *arguments: seen.setdefault(function.__name__, function(*arguments))

    with (
        patch.object(confidence, "class_features", watched(confidence.class_features)),
        patch.object(describing, "name_features", watched(confidence.name_features)),
    ):
        fit = photos.fit()
    labels = photos.labels(fit)
    places = fit.verdicts.classes[photos.of_photo, 0] - sum(c.source == PLAIN for c in fit.classes)
    is_kind, weights = places >= 0, np.full(len(places), weight / len(places))
    features = seen["class_features"][places * is_kind]
    offsets = logit(labels.confidence.clip(1e-6, 1 - 1e-6)) - features @ Tuning().class_weights
    of_classes = _Cases(features, offsets, photos.in_right_class(labels), weights * is_kind)

    # A class has the right name if that is the name of its commonest kind.
    is_named, has_name = photos.have_true_name(labels), np.zeros(len(places))
    for place in np.unique(places):
        rows = np.flatnonzero(places == place)
        _, firsts, counts = np.unique(photos.truth[rows], return_index=True, return_counts=True)
        has_name[rows] = is_named[rows[firsts[counts.argmax()]]]
    is_kind &= [not each.is_unnamed for each in labels.classes]
    features = seen["name_features"][places * is_kind]
    return of_classes, _Cases(features, np.zeros(len(places)), has_name, weights * is_kind)


def _fit(cases: Sequence[_Cases]) -> tuple[float, ...]:
    """Logistic regression with offsets, which scikit-learn's does not take."""
    features, offsets, are_right, weights = map(np.concatenate, zip(*cases, strict=True))

    def loss(slopes: Floats) -> tuple[float, Floats]:
        odds = features @ slopes + offsets
        losses = -log_expit(np.where(are_right, odds, -odds))
        return float(weights @ losses), features.T @ (weights * (expit(odds) - are_right))

    return tuple(minimize(loss, np.zeros(features.shape[1]), jac=True).x.round(2).tolist())
