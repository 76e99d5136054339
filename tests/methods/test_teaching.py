import numpy as np
import pytest
from scipy.sparse import csr_array
from toy_photos import TEXT_WIDTH, toy_evidence

from finename.methods.discovery.findr import CoupledClassifier
from finename.methods.learning.adapter import Labelled
from finename.methods.learning.teaching import Classes, Lesson, TaughtClassifier, teach
from finename.methods.verdicts import Verdicts

KINDS, EACH = 8, 15


class Case:
    """Kinds are classes 0 to 7. Class 8 on have names that no kind has."""

    def __init__(self, seed, found=range(KINDS), blur=0.0, trust=0.9):
        evidence, self.truth = toy_evidence([EACH] * KINDS, seed=seed, noise=1.2)
        self.photos, self.familiar = evidence.photos, evidence.names
        means = np.stack([self.photos[self.truth == kind].mean(axis=0) for kind in range(KINDS)])
        noise = np.random.default_rng(seed).standard_normal(means.shape).astype(np.float32)
        self.model, self.becomes = CoupledClassifier(12 * means + blur * noise), np.array(found)
        self.classes = Classes(np.full(2 * KINDS, trust), np.zeros(2 * KINDS, dtype=bool))
        self.first = self.model.label(self.photos).renumbered(self.becomes)

    def taught(self, rows, said=None):
        said = self.truth[rows] if said is None else said
        shares = csr_array(np.eye(2 * KINDS, dtype=np.float32)[said])
        unnamed = np.zeros((2 * KINDS, TEXT_WIDTH), dtype=np.float32)
        answers = Labelled(self.photos[rows], [TEXT_WIDTH], shares, unnamed, self.familiar)
        self.others = np.setdiff1d(np.arange(len(self.truth)), rows)
        sample = self.photos[self.others], self.first[self.others]
        learnt = teach(answers, self.first[rows], *sample, self.classes)
        stored = Lesson.from_arrays(Lesson(self.becomes, learnt).arrays())
        return TaughtClassifier(self.model, stored, 2 * KINDS)

    def wrong(self, verdicts):
        return (verdicts.classes[self.others, 0] != self.truth[self.others]).sum()


@pytest.fixture(params=range(4))
def seed(request):
    return request.param


def test_answers_mend_other_photos_and_leave_probabilities(seed):
    case = Case(seed, blur=1.5)

    taught = case.taught(np.arange(0, KINDS * EACH, 3))

    after = taught.label(case.photos)
    assert case.wrong(after) < case.wrong(case.first) / 2
    assert (after.confidence >= 0).all()
    assert (after.confidence.sum(axis=1) <= 1 + 1e-5).all()
    assert (taught.scores(case.photos).argmax(axis=1) == after.classes[:, 0]).all()


def test_one_answer_on_every_kind_renames_classes_that_were_grouped_rightly(seed):
    case = Case(seed, found=range(KINDS, 2 * KINDS), trust=0.5)

    after = case.taught(np.arange(0, KINDS * EACH, EACH)).label(case.photos)

    assert case.wrong(after) <= 3


def test_a_kind_that_nobody_answered_keeps_its_class(seed):
    case = Case(seed, found=[*range(KINDS, 2 * KINDS - 1), KINDS - 1])
    rows = np.flatnonzero((np.arange(KINDS * EACH) % EACH < 3) & (case.truth < KINDS - 1))

    after = case.taught(rows).label(case.photos)

    assert case.wrong(after) <= 3


def test_one_correction_leaves_the_other_classes_as_they_were(seed):
    case = Case(seed, blur=1.0)
    own = case.first.classes[0, 0]

    after = case.taught(np.array([0]), [KINDS]).label(case.photos)

    elsewhere = case.first.classes[:, 0] != own
    assert np.array_equal(after.classes[elsewhere], case.first.classes[elsewhere])
    assert np.array_equal(after.confidence[elsewhere], case.first.confidence[elsewhere])
    assert set(after.classes[~elsewhere, 0]) <= {own, KINDS}


def test_a_photo_gains_nothing_by_its_likeness_to_itself(seed):
    case = Case(seed, blur=1.5)
    taught = case.taught(np.arange(0, KINDS * EACH, 3))
    photos = case.photos[case.others]

    as_strangers = taught.label(photos + np.float32(0.001)).confidence[:, 0]

    assert taught.label(photos).confidence[:, 0].mean() < as_strangers.mean()


@pytest.mark.parametrize("seed", range(5))
def test_merging_classes_adds_up_their_confidence(seed):
    random = np.random.default_rng(seed)
    scores, into = random.standard_normal((50, 6)), random.integers(3, size=6)
    verdicts = Verdicts.ranked(scores, scores.argmax(1), np.full(50, 0.4), np.zeros(50, bool))

    merged = verdicts.renumbered(into)

    assert np.allclose(merged.dense(3), verdicts.dense(6) @ np.eye(3)[into], atol=1e-6)
    assert np.array_equal(merged.classes[:, 0], merged.dense(3).argmax(axis=1))
