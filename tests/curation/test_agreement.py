import numpy as np
import pandas as pd
import pytest
from crowdkit.aggregation import DawidSkene
from crowdkit.metrics.data import alpha_krippendorff

from finename.labelling.labels.consensus import as_votes, consensus
from finename.metrics.agreement import krippendorff_alpha
from finename.run.answers import Answer

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:crowdkit")


def answers(said):
    """From (photo, reviewer, classes)."""
    return [
        Answer(str(photo), {c: 1 / len(chosen) for c in chosen}, str(reviewer), "chosen", "", 0)
        for photo, reviewer, chosen in said
    ]


def soft_labels(said):
    return {photo: each.shares for photo, each in consensus(answers(said)).items()}


def simulated(photos, classes, accuracies, seed=0, either=0.0, missing=0.0):
    """The true classes, and the answers of reviewers whose mistakes fall on the next two."""
    random = np.random.default_rng(seed)
    truth, said = random.integers(classes, size=photos).tolist(), []
    for photo, true in enumerate(truth):
        for reviewer, accuracy in enumerate(accuracies):
            wrong = (true + int(random.integers(1, 3))) % classes
            chosen = {true if random.random() < accuracy else wrong}
            if random.random() >= missing:
                said.append(
                    (photo, reviewer, chosen | {wrong} if random.random() < either else chosen)
                )
    return truth, said


def frame(said, label=min):
    records = [(photo, reviewer, label(chosen)) for photo, reviewer, chosen in said]
    return pd.DataFrame(records, columns=["task", "worker", "label"])


def test_with_ample_answers_soft_labels_are_crowd_kits():
    _, said = simulated(1000, 3, [0.9, 0.8, 0.7, 0.6, 0.5])
    theirs = DawidSkene().fit_predict_proba(frame(said)).sort_index()[[0, 1, 2]].to_numpy()
    ours = [[shares.get(c, 0) for c in range(3)] for shares in soft_labels(said).values()]
    votes = pd.crosstab(frame(said).task, frame(said).label, normalize="index").to_numpy()
    # Smoothing, and taking all classes for equally likely, leave a small difference.
    assert np.abs(ours - theirs).mean() < 0.015 < 0.1 < np.abs(votes - theirs).mean()


def test_with_many_classes_they_are_nearer_the_truth_than_crowd_kits():
    truth, said = simulated(300, 100, [0.95, 0.8, 0.5])
    theirs = DawidSkene(n_iter=20).fit_predict_proba(frame(said))
    their_error = np.mean([(1 - theirs.loc[photo, true]) ** 2 for photo, true in enumerate(truth)])
    soft = soft_labels(said)
    error = np.mean([(1 - soft[str(photo)].get(true, 0)) ** 2 for photo, true in enumerate(truth)])
    assert error < their_error


def test_a_careful_reviewer_outweighs_a_careless_one():
    _, said = simulated(100, 50, [0.95, 0.95, 0.4])
    assert soft_labels([*said, ("new", 0, [1]), ("new", 2, [2])])["new"][1] > 0.8


def test_two_reviewers_alone_are_equals_and_the_later_leads():
    said = [
        (p, who, [2 if who == "Bo" and p < 20 else 1]) for p in range(50) for who in ("Al", "Bo")
    ]
    assert list(soft_labels(said)["0"].items()) == [(2, 0.5), (1, 0.5)]


def test_answers_that_nobody_contradicts_stand_as_they_are():
    _, said = simulated(50, 10, [0.9, 0.9, 0.2])
    said += [("lone", 2, [7]), ("either", 2, [4, 3]), ("blank", 0, []), ("half", 2, [5])]
    soft = soft_labels([*said, ("half", 0, [])])
    assert (soft["lone"], soft["half"], soft["blank"]) == ({7: 1}, {5: 1}, {})
    assert list(soft["either"].items()) == [(4, 0.5), (3, 0.5)]


def test_a_plain_answer_narrows_an_either_without_a_dispute():
    _, said = simulated(50, 10, [0.9, 0.9])
    agreed = consensus(answers([*said, ("new", 0, [1, 2]), ("new", 1, [2])]))["new"]
    assert agreed.shares[2] > 0.9
    assert not agreed.is_disputed


def test_a_third_answer_that_decides_ends_a_dispute():
    said = [("photo", "Al", [1]), ("photo", "Bo", [2])]
    thirds = ([], [3], [1])
    agreed = [consensus(answers([*said, ("photo", "Cy", third)]))["photo"] for third in thirds]
    assert [each.is_disputed for each in agreed] == [True, True, False]


@pytest.mark.parametrize("seed", range(8))
def test_soft_labels_share_out_the_named_classes_in_any_order_of_answers(seed):
    _, said = simulated(30, 3 + 5 * seed, [0.9, 0.6, 0.3, 0], seed, either=0.3, missing=0.4)
    soft, reversed_soft = soft_labels(said), soft_labels(said[::-1])
    for photo, shares in soft.items():
        assert sum(shares.values()) == pytest.approx(1, abs=1e-5)
        assert list(shares.values()) == sorted(shares.values(), reverse=True)
        assert shares.keys() <= {c for own, _, chosen in said if str(own) == photo for c in chosen}
        assert shares == pytest.approx(reversed_soft[photo], abs=1e-5)


@pytest.mark.parametrize("either", [0, 0.3])
def test_alpha_is_crowd_kits(either):
    def unshared(one, other):
        return 1 - len(one & other) / max(len(one), len(other))

    _, said = simulated(80, 6, [0.9, 0.8, 0.6], either=either, missing=0.3)
    theirs = alpha_krippendorff(frame(said, frozenset), unshared)
    assert krippendorff_alpha(as_votes(answers(said))) == pytest.approx(theirs)


@pytest.mark.parametrize(
    "said", [[], [(1, "Al", [1]), (2, "Bo", [2])], [(1, "Al", [1]), (1, "Bo", [1])]]
)
def test_there_is_no_alpha_without_shared_photos_of_two_classes(said):
    assert krippendorff_alpha(as_votes(answers(said))) is None
