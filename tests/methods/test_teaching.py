import numpy as np
import pytest
from scipy.sparse import csr_array
from toy_photos import toy_evidence

from finename.methods.findr import CoupledClassifier
from finename.methods.teaching import TaughtClassifier, teach
from finename.methods.verdicts import Verdicts


@pytest.fixture(params=range(5))
def case(request):
    """Photos, their kinds, and a classifier that errs on some."""
    evidence, truth = toy_evidence([15] * 6, seed=request.param, noise=1.5)
    noise = np.random.default_rng(request.param).standard_normal((6, evidence.photos.shape[1]))
    means = np.stack([evidence.photos[truth == kind].mean(axis=0) for kind in range(6)])
    return evidence.photos, truth, CoupledClassifier(8 * means + 1.2 * noise.astype(np.float32))


def answers_on(rows, truth):
    return csr_array((np.ones(len(rows)), (rows, truth[rows])), shape=(len(truth), 6))


def test_no_answers_change_nothing(case):
    photos, truth, model = case
    first = model.label(photos)

    verdicts = teach(photos, first, np.arange(6), answers_on(np.arange(0), truth)).label(
        photos, first
    )

    assert np.array_equal(verdicts.classes, first.classes)
    assert np.array_equal(verdicts.confidence, first.confidence)


def test_answers_mend_other_photos_and_leave_probabilities(case):
    photos, truth, model = case
    first, answered = model.label(photos), np.arange(0, 90, 3)

    lesson = teach(photos, first, np.arange(6), answers_on(answered, truth))

    others, taught = np.setdiff1d(np.arange(90), answered), TaughtClassifier(model, lesson)
    before = (first.classes[others, 0] != truth[others]).sum()
    for after in (lesson.label(photos, first), taught.label(photos)):
        assert (after.classes[others, 0] != truth[others]).sum() < before
        assert (after.confidence >= 0).all()
        assert (after.confidence.sum(axis=1) <= 1 + 1e-5).all()
    agree = taught.scores(photos).argmax(axis=1) == taught.label(photos).classes[:, 0]
    assert agree.all()


@pytest.mark.parametrize("seed", range(5))
def test_merging_classes_adds_up_their_confidence(seed):
    random = np.random.default_rng(seed)
    scores, into = random.standard_normal((50, 6)), random.integers(3, size=6)
    verdicts = Verdicts.ranked(scores, scores.argmax(1), np.full(50, 0.4), np.zeros(50, bool))

    merged = verdicts.renumbered(into)

    assert np.allclose(merged.dense(3), verdicts.dense(6) @ np.eye(3)[into], atol=1e-6)
    assert np.array_equal(merged.classes[:, 0], merged.dense(3).argmax(axis=1))
