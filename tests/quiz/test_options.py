from collections import Counter
from itertools import islice

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from finename.quiz.building import balanced_orders, best_wrong_classes
from finename.quiz.questions import QuizQuestion

seeded = settings(derandomize=True, deadline=None, max_examples=40)


@seeded
@given(st.integers(0, 999), st.integers(5, 30), st.sampled_from([2, 1000]))
def test_the_wrong_options_are_the_best_four_even_among_ties(seed, classes, levels):
    random = np.random.default_rng(seed)
    scores = random.integers(levels, size=(10, classes)).astype(float)
    truth = random.integers(classes, size=10)

    wrong = best_wrong_classes(scores, truth)

    for own, true, chosen in zip(scores, truth, wrong.tolist(), strict=True):
        ranked = np.argsort(-own, kind="stable")
        assert chosen == ranked[ranked != true][:4].tolist()
        # So the best of the five is the best of all.
        assert min([true, *chosen], key=lambda each: (-own[each], each)) == own.argmax()


@seeded
@given(st.integers(0, 999), st.integers(5, 200))
def test_the_answers_are_balanced_wherever_a_quiz_ends(seed, length):
    orders = list(islice(balanced_orders(np.random.default_rng(seed)), length))

    counts = Counter(order.index(0) for order in orders)
    assert all(sorted(order) == [0, 1, 2, 3, 4] for order in orders)
    assert {counts[place] - length // 5 for place in range(5)} <= {0, 1}


def test_the_hardest_option_has_no_place_of_its_own():
    orders = islice(balanced_orders(np.random.default_rng(0)), 2000)

    counts = Counter(order.index(1) for order in orders)

    assert all(340 < counts[place] < 460 for place in range(5))


def test_the_rotations_put_the_answer_under_each_letter_once():
    question = QuizQuestion("0", "Which?", {"A": "owl", "B": "jay", "C": "wren"}, "B")

    rotations = [question.rotated(steps) for steps in range(3)]

    assert rotations[0] == question
    assert list(rotations[1].options.items()) == [("A", "wren"), ("B", "owl"), ("C", "jay")]
    assert [(each.answer, each.label) for each in rotations] == [(at, "jay") for at in "BCA"]
