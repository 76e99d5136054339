import numpy as np
import pytest
from PIL import Image
from scipy.stats import ttest_rel
from sklearn.metrics import roc_auc_score

from finename.arrays import unit
from finename.explain import heat
from finename.explain.explainer import match
from finename.explain.traits.pairs import CheckedTraits
from finename.explain.traits.scoring import Scorer
from finename.explain.traits.trait import Trait
from finename.methods.diagnostics.separation import Separation, auc
from finename.metrics.faithfulness import is_hit, mean_gain, peak, top_share
from finename.models.encoders.patches import Patches, grid_shape


def test_among_many_useless_scores_one_passes_no_more_often_than_the_level():
    random = np.random.default_rng(0)
    found = [Separation.of(*random.normal(size=(2, 8, 60)), np.zeros(60, int)) for _ in range(100)]
    assert sum(each.p_values.min() <= 0.05 for each in found) <= 10
    # Without the guard, nearly every try would have found a trait.
    assert sum(each.auc.max() >= 0.8 for each in found) >= 80


@pytest.mark.parametrize(("claimed", "passes"), [(0, True), (-1, True), (1, False)])
def test_a_real_gap_is_found_unless_it_was_claimed_the_other_way(claimed, passes):
    first, second = np.random.default_rng(1).normal(size=(2, 10, 30))
    second[:, 7] += 4
    first[:, 3] = second[:, 3] = 5
    found = Separation.of(first, second, np.full(30, claimed))
    assert np.flatnonzero(found.p_values <= 0.05).tolist() == [7] * passes


def test_auc_is_scikit_learns_with_ties():
    first, second = np.split(np.random.default_rng(2).integers(0, 4, (16, 5)), [7])
    expected = [roc_auc_score(np.arange(16) < 7, each) for each in np.vstack([first, second]).T]
    assert auc(first, second) == pytest.approx(expected)


def test_a_trait_must_be_seen_in_one_class_and_not_in_the_other():
    # A photo's numbers are its scores for the three traits, and then for their alternative.
    scorer = Scorer(np.eye(4), [np.array([place, 3]) for place in range(3)])
    traits = [Trait("real"), Trait("stronger in one, but seen in neither"), Trait("in both")]
    noise = np.random.default_rng(3).normal(0, 0.2, (2, 10, 4))
    first, second = noise + np.array([[[2, -3, 2, 0]], [[-2, -9, 2, 0]]])
    checked = CheckedTraits.of(traits, scorer, first, second, 1)
    assert (checked.best(1), checked.best(-1)) == ([0], [])
    photos = np.array([[2, 0, 0, 0], [-2, 0, 0, 0], [0.1, 0, 0, 0]])
    assert checked.shown(photos)[:, 0].tolist() == [1, -1, 0]


def test_the_paired_interval_is_scipys():
    first, second = np.random.default_rng(4).normal(size=(2, 12))
    assert mean_gain(first, second)[1:] == pytest.approx(
        tuple(ttest_rel(first, second).confidence_interval())
    )
    with pytest.raises(ValueError, match="12 results against 3"):
        mean_gain(first, second[:3])


def test_the_hottest_cells_are_found_as_x_and_y():
    cells = np.zeros((4, 10))
    cells[0, 8], cells[0, 7], cells[3, 1], cells[3, 9] = 9, 8, 5, 1
    assert np.argwhere(top_share(cells, 0.05)).tolist() == [[0, 7], [0, 8]]
    assert is_hit(peak(cells), (0.8, 0, 0.9, 0.25))
    assert not is_hit(peak(cells), (0, 0.8, 0.25, 0.9))
    assert heat.peaks(cells, 5, apart=0.2, least=0.3) == [(0.85, 0.125), (0.15, 0.875)]
    assert heat.peaks(0 * cells, 5, apart=0.2, least=0.3) == []


def test_a_cropped_grid_lies_inside_its_box_and_a_lone_spike_goes():
    laid = heat.laid_out(np.ones((16, 16)), (0.25, 0, 0.75, 1), 0)
    assert laid[:, 14:42].min() == laid.sum() / (56 * 28) == 1
    cells = np.zeros((6, 6))
    cells[0, 5], cells[3:5, 1] = 9, 2
    assert heat.without_spikes(cells).sum() == 4


@pytest.mark.parametrize("size", [(640, 480), (1, 1), (5000, 3)])
def test_a_photo_of_any_shape_has_a_grid_and_square_boxes_inside_it(size):
    left, top, right, bottom = heat.box_around((0.99, 0.01), size, 0.3)
    assert 0 <= left < right <= 1 + 1e-9
    assert 0 <= top < bottom <= 1
    assert (right - left) * size[0] == pytest.approx((bottom - top) * size[1])
    assert np.prod(grid_shape(size)) == pytest.approx(256, abs=16)
    assert heat.blurred_at(Image.new("RGB", size), np.eye(3, dtype=bool)).size == size


def test_a_part_is_matched_where_it_has_moved_to():
    tokens = unit(np.random.default_rng(5).normal(size=(8, 10, 32)))
    own, moved = (Patches(each, None, None) for each in (tokens, np.roll(tokens, (1, 3), (0, 1))))
    point, likeness = match(own, (0.35, 3.5 / 8), moved)
    assert point == (0.65, 4.5 / 8)
    assert likeness > 0.99
