import numpy as np
import pytest

from finename.arrays import unit
from finename.methods.discovery.findr import CoupledClassifier, couple, refine

# Three names, and one between the first two that is nearest to no photo.
TEXTS = unit(np.array([[1.0, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, -0.9]]))
PHOTOS = unit(
    np.array([[1.0, 0.2, 0], [1, 0.1, 0], [0.2, 1, 0], [0.1, 1, 0], [0.1, 1, 0.1], [0.5, 0.5, 0.6]])
)


def test_one_vote_keeps_a_name():
    assert refine(PHOTOS, TEXTS, "votes").tolist() == [0, 1, 2]
    assert refine(PHOTOS, TEXTS, "votes", keep=1).tolist() == [1]


def test_the_mean_rule_keeps_as_many_names_as_votes_unless_told():
    assert refine(PHOTOS, TEXTS, "mean").tolist() == [0, 1, 3]
    assert len(refine(PHOTOS, TEXTS, "mean", keep=4)) == 4


def test_coupling_mixes_the_text_with_its_photos_views():
    views = np.tile([0.0, 0, 1], (len(PHOTOS), 1))
    coupled = couple(PHOTOS, views, TEXTS, 0.7)
    np.testing.assert_allclose(coupled[0], unit(np.array([0.7, 0, 0.3])))
    np.testing.assert_allclose(coupled[3], TEXTS[3])


def test_confidence_is_the_softmax_of_the_scaled_cosines():
    verdicts = CoupledClassifier(10 * TEXTS[:2]).label(np.array([[0.6, 0.8, 0]]))
    assert verdicts.classes.tolist() == [[1, 0, -1, -1]]
    assert verdicts.confidence[0].tolist() == pytest.approx([0.8808, 0.1192, 0, 0], abs=1e-4)
