import numpy as np
import pytest
from scipy.sparse import csr_array
from toy_photos import TEXT_WIDTH, toy_evidence

from finename.methods.learning.adapter import Adapter, Labelled, fit_adapter

KINDS, EACH = 8, 20


def problem(seed, shots=3, noise=2.0, names="true"):
    evidence, truth = toy_evidence([EACH] * KINDS, seed=seed, noise=noise)
    given = np.arange(len(truth)) % EACH < shots
    texts = evidence.names.texts
    named = {"true": texts[:KINDS], "swapped": np.roll(texts[:KINDS], 1, axis=0)}[names]
    shares = csr_array(np.eye(KINDS, dtype=np.float32)[truth[given]])
    strangers = evidence.names[np.arange(KINDS, len(texts))]
    examples = Labelled(evidence.photos[given], np.array([TEXT_WIDTH]), shares, named, strangers)
    return examples, evidence.photos[~given], truth[~given]


def accuracy(seed, *, with_unlabelled=False, **options):
    examples, photos, truth = problem(seed, **options)
    adapter, scores = fit_adapter(examples, photos[: 999 * with_unlabelled])
    return ((scores if with_unlabelled else adapter.scores(photos)).argmax(axis=1) == truth).mean()


def test_true_names_help_and_wrong_ones_are_not_believed():
    true, swapped = (np.mean([accuracy(s, names=n) for s in range(4)]) for n in ("true", "swapped"))
    assert true > swapped > 0.5


def test_unlabelled_photos_help():
    gains = [
        accuracy(seed, names="swapped", with_unlabelled=True) - accuracy(seed, names="swapped")
        for seed in range(4)
    ]
    assert np.mean(gains) > 0.02


@pytest.mark.parametrize("shots", [1, 2])
def test_one_or_two_photos_a_class_are_enough(shots):
    assert accuracy(0, shots=shots, noise=0.5) == 1


def test_a_photo_of_no_class_is_unknown_also_after_saving():
    examples, photos, _ = problem(0, shots=6, noise=0.5)
    adapter = Adapter.from_arrays(fit_adapter(examples, photos[:0])[0].arrays())
    others = toy_evidence([10], seed=99)[0].photos

    assert adapter.label(others).unknown.all()
    assert adapter.label(photos).unknown.mean() < 0.05
