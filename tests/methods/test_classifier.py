import numpy as np
import pytest
from toy_photos import no_pins, toy_evidence

from finename.methods.discovery.classifier import ExpertsClassifier
from finename.methods.discovery.finding import discover
from finename.methods.discovery.tuning import Tuning


@pytest.fixture(scope="module")
def fitted():
    """A classifier of five kinds, their unseen photos and names, and photos of a sixth kind."""
    inputs, truth = toy_evidence([16] * 6)
    is_known, is_fitted = truth < 5, np.arange(len(truth)) % 4 > 0
    part = inputs.of_photos(np.flatnonzero(is_known & is_fitted))
    found = discover(part, no_pins(part), Tuning(), None)
    unseen = is_known & ~is_fitted
    classifier = ExpertsClassifier.fit(part, found, Tuning())
    return (
        classifier,
        found.names,
        inputs.photos[unseen],
        truth[unseen],
        inputs.photos[~is_known],
    )


def test_labels_unseen_photos_with_confidence(fitted):
    classifier, names, photos, truth, _ = fitted
    verdicts = classifier.label(photos)
    assert names[verdicts.classes[:, 0]].tolist() == truth.tolist()
    assert verdicts.confidence[:, 0].min() > 0.7
    assert not verdicts.unknown.any()


def test_a_new_kind_is_unknown(fitted):
    verdicts = fitted[0].label(fitted[-1])
    assert verdicts.unknown.all()
    assert verdicts.confidence.max() < 0.3


def test_probabilities_fall_and_sum_to_one_at_most(fitted):
    verdicts = fitted[0].label(np.vstack([fitted[2], fitted[-1]]))
    assert (np.diff(verdicts.confidence, axis=1) <= 0).all()
    assert verdicts.confidence.min() >= 0
    assert verdicts.confidence.sum(axis=1).max() <= 1 + 1e-6
    assert all(len(set(row)) == 4 for row in verdicts.classes.tolist())


def test_a_label_does_not_depend_on_the_other_photos_or_on_a_round_trip(fitted):
    classifier, photos = fitted[0], fitted[2]
    alone = ExpertsClassifier.from_arrays(classifier.arrays()).label(photos[3:4])
    together = classifier.label(photos)
    assert alone.classes[0].tolist() == together.classes[3].tolist()
    np.testing.assert_allclose(alone.confidence[0], together.confidence[3], atol=1e-5)
