import numpy as np
import pytest
from scipy.special import softmax

from finename.methods.context.facts import Facts, Grid
from finename.methods.context.prior import Prior, Tally
from finename.methods.context.ranges import Area, Range, Ranges
from finename.methods.verdicts import Verdicts

COUNT, KINDS = 400, 8


def noisy(seed):
    """Calibrated verdicts, of which about a third are wrong, and the truth."""
    random = np.random.default_rng(seed)
    truth = random.integers(KINDS, size=COUNT)
    shares = softmax(2 * (2 * np.eye(KINDS)[truth] + random.normal(size=(COUNT, KINDS))), axis=1)
    classes = np.argsort(-shares, axis=1)[:, :4]
    confidence = np.take_along_axis(shares, classes, 1).astype(np.float32)
    return Verdicts(classes, confidence, np.zeros(COUNT, bool)), truth, random


def facts(count=COUNT, *, place=(np.nan, np.nan), month=0, **columns):
    north, east = (np.broadcast_to(np.asarray(each, float), count) for each in place)
    words = {name: np.array(list(map(str, cells)), object) for name, cells in columns.items()}
    numbers = {name: each for name, each in columns.items() if np.asarray(each).dtype.kind == "f"}
    return Facts(north, east, np.broadcast_to(month, count), words, numbers)


def weighed(verdicts, known, ranges=None):
    return Prior.fit(verdicts, known, ranges).weigh(verdicts, known, fitted=True)


TELLING = {
    "place": lambda truth, noise: facts(place=(-20 + noise, (170 + 4 * truth + noise) % 360 - 180)),
    "month": lambda truth, noise: facts(month=(truth + (noise > 0) + 8) % 12 + 1),
    "site": lambda truth, noise: facts(site=truth // 2),
    "depth": lambda truth, noise: facts(depth=10 * truth + 5 * noise),
}


@pytest.mark.parametrize("fact", TELLING)
def test_a_telling_fact_helps_and_is_named(fact):
    verdicts, truth, random = noisy(0)
    after, changed_by = weighed(verdicts, TELLING[fact](truth, random.normal(size=COUNT)))
    assert (after.classes[:, 0] == truth).mean() > (verdicts.classes[:, 0] == truth).mean() + 0.08
    moved = np.flatnonzero(after.classes[:, 0] != verdicts.classes[:, 0])
    assert changed_by == {row: [fact] for row in moved}
    assert (np.diff(after.confidence) <= 0).all()
    assert (after.confidence.sum(axis=1) <= verdicts.confidence.sum(axis=1) + 1e-5).all()


@pytest.mark.parametrize("seed", range(5))
def test_shuffled_facts_are_not_used(seed):
    verdicts, truth, random = noisy(seed)
    for make in TELLING.values():
        known = make(random.permutation(truth), random.normal(size=COUNT))
        assert Prior.fit(verdicts, known).facts == []


def test_a_fact_given_twice_counts_once():
    verdicts, truth, random = noisy(1)
    site = np.where(random.random(COUNT) < 0.6, truth // 2, random.integers(4, size=COUNT))
    assert Prior.fit(verdicts, facts(site=site, wood=site)).facts == ["site"]
    assert len(Prior.fit(verdicts, facts(site=truth // 2, feed=truth % 2)).facts) == 2


def test_a_photo_without_facts_keeps_its_verdict_exactly():
    verdicts, truth, _ = noisy(2)
    lacks = np.arange(COUNT) % 3 == 0
    place = np.where(lacks, np.nan, 5.0 * truth)
    known = facts(place=(place, place), month=~lacks * (truth + 1), site=np.where(lacks, "", "a"))
    ranges = Ranges([Range(c, Area(circle=(5 * c, 5 * c, 900)), (c + 1,)) for c in range(KINDS)])
    after = weighed(verdicts, known, ranges).verdicts
    assert np.array_equal(after.classes[lacks], verdicts.classes[lacks])
    assert np.array_equal(after.confidence[lacks], verdicts.confidence[lacks])
    assert (after.confidence[~lacks] != verdicts.confidence[~lacks]).any(axis=1).all()


def test_leaving_a_photo_out_equals_counting_without_it():
    verdicts, truth, random = noisy(3)
    known, grid = TELLING["place"](truth, random.normal(size=COUNT)), Grid("place", 8)
    ratios = Tally.of(grid, verdicts, known).ratios(known, verdicts.classes, verdicts)
    for row in range(5):
        others = np.delete(np.arange(COUNT), row)
        without = Tally.of(grid, verdicts[others], known[others])
        alone = without.ratios(known[[row]], verdicts.classes[[row]])
        assert ratios[row] == pytest.approx(alone[0], rel=1e-4)


def expected(listed, **known):
    ratios = Ranges(listed).ratios(facts(1, **known), np.array([[1, 2, 3]]))
    return (ratios[0] == 1).tolist()


def test_where_and_when_a_checklist_expects_a_class():
    fiji, oslo = Area(box=(-20, -15, 175, -175)), Area(circle=(59.9, 10.7, 100))
    listed = [Range(1, fiji, (12, 1)), Range(2, oslo, (6,))]
    assert expected(listed, place=(-17, -179), month=1) == [True, False, True]
    assert expected(listed, place=(-17, 170), month=1) == [False, False, True]
    assert expected(listed, place=(59.9, 12.4)) == [False, True, True]
    assert expected(listed, place=(59.9, 12.6)) == [False, False, True]
    assert expected(listed, month=6) == [False, True, True]
    assert expected(listed) == [True, True, True]


def test_the_checklists_of_some_regions_say_nothing_of_another():
    listed = [Range(1, Area("north"), (1,)), Range(2, Area("south"), (1,))]
    assert expected(listed, region=["north"]) == [True, False, True]
    assert expected(listed, region=["east"], month=5) == [True, True, True]


def test_ranges_that_the_photos_contradict_are_not_used():
    verdicts, truth, _ = noisy(4)

    def leak(shift):
        listed = [Range(c, Area(), ((c + shift) % KINDS + 1,)) for c in range(KINDS)]
        return Ranges(listed).tried_on(verdicts, facts(month=truth + 1)).leak

    assert (leak(0), leak(3)) == (0.03, 1)
