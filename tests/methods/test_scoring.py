import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from toy_photos import toy_evidence

from finename.arrays import unit
from finename.methods.discovery import shares as soft
from finename.methods.discovery.scoring import Balance, Field
from finename.methods.discovery.tuning import Tuning
from finename.methods.space import Space, nearest_neighbours


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 999))
def test_leaving_a_photo_out_equals_a_field_made_without_it(seed):
    random = np.random.default_rng(seed)
    looks, logits = unit(random.standard_normal((7, 5))), random.standard_normal((7, 4))
    shares, balance = soft.from_scores(logits), Balance(30, 0.3, 0.4)
    left_out = Field.of(looks, shares, balance).scores(logits[:1], looks[:1], shares[:1])
    without = Field.of(looks[1:], shares[1:], balance).scores(logits[:1], looks[:1])
    np.testing.assert_allclose(left_out, without, atol=0.02)


def balance_of(inputs):
    looks = Space.of(inputs.photos, inputs.text_width, 10)(inputs.photos)
    return Balance.of(looks, soft.by_name(inputs), inputs.sharpness, Tuning())


def test_looks_count_for_less_where_neighbours_disagree():
    clear, muddled = (toy_evidence([10] * 10, noise=noise)[0] for noise in (0.4, 2.5))
    assert balance_of(muddled).looks_weight < balance_of(clear).looks_weight / 2


def test_small_classes_need_a_closer_likeness():
    small, large = (toy_evidence([size] * 12)[0] for size in (3, 12))
    assert balance_of(small).neutral > balance_of(large).neutral + 0.2


def test_neighbours_are_in_order_and_never_the_photo_itself():
    angles = np.array([0, 0.1, 0.3, 1.0])
    vectors = np.column_stack([np.cos(angles), np.sin(angles)])
    assert nearest_neighbours(vectors, 2).tolist() == [[1, 2], [0, 2], [1, 0], [2, 1]]
