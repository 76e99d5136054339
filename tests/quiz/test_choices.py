"""Reading a reply. The first tests are the faults that other evaluators have had."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from finename.quiz.choices import exact_choice, lenient_choice

NAMES = ["Persian", "Cocker Spaniel", "Bengal", "English Cocker Spaniel", "Maine Coon"]
OPTIONS = dict(zip("ABCDE", NAMES, strict=True))
REASONS = " The coat, the ears and the shape of the head all point that way." * 12
WAYS_TO_CHOOSE = [
    *("{letter}", "{letter}.", "({letter})", "**{letter}**", "_{letter}_", "{letter}) {name}"),
    *("Answer: {letter}", "Answer: {letter}. {name}.", "\\boxed{{{letter}}}", "Option {letter}"),
    *('{{"answer": "{letter}"}}', "<answer>{letter}</answer>", "{letter} is correct."),
    "<|begin_of_box|>{letter}<|end_of_box|>",
    *("{name}", "The answer is '{name}'.", "A photo of a {name}.", "I think it's {letter}."),
    *("I'd go with {letter}", "If I had to guess, the answer is {letter}"),
    "The image shows a {name} lying on a sofa.",
    "This photo shows a {name} (option {letter}).",
    "The correct answer from the options above is {letter}.",
    "Based on the image, the correct answer is:\r\n\r\n**{letter}. {name}**",
    "The answer is {letter} and the reason is its coat",
]
seeded = settings(derandomize=True, deadline=None, max_examples=100)


@pytest.mark.parametrize("letter", OPTIONS)
@pytest.mark.parametrize("after", [".", ",", "\n", ""])
def test_a_long_reply_parses_whichever_letter_it_opens_with(letter, after):
    assert lenient_choice(f"The answer is {letter}{after}{REASONS}", OPTIONS) == letter


def test_clearly_is_not_option_c():
    assert lenient_choice("The answer is clearly E", OPTIONS) == "E"


@pytest.mark.parametrize("reply", ["A Bengal cat", "A Bengal.", "The answer is A Bengal cat"])
def test_an_article_is_not_option_a(reply):
    assert lenient_choice(reply, OPTIONS) == "C"


def test_a_letter_and_the_name_after_it_do_not_spell_another_name():
    options = dict(zip("ABCDE", ["Beagle", "Eagle", "E. coli", "Acorn", "Corn"], strict=True))

    replies = ("B. Eagle", "A. Corn", "E. coli")
    assert [lenient_choice(reply, options) for reply in replies] == ["B", None, "C"]


def test_a_name_that_holds_another_is_itself():
    assert lenient_choice("English Cocker Spaniel", OPTIONS) == "D"
    assert lenient_choice("Cocker Spaniel", OPTIONS) == "B"
    assert lenient_choice("The dog is an American Cocker Spaniel.", OPTIONS) is None


@pytest.mark.parametrize(
    "reply",
    [
        "The answer is C. It is not a Persian (A).",
        "The answer is C. Option A is a Persian, which has long fur.",
        "The answer is C. Another option is E.",
        "The answer is C. A common wrong answer is A.",
        "C. Bengal\n\nExplanation: A. Persian has long fur. E. Maine Coon is bigger.",
        "This is a Bengal, not a Persian.",
        "A. Persian - no, long fur\nC. Bengal - matches\n\nAnswer: C",
        "The answer is A. Wait, no. Final answer: C",
    ],
)
def test_a_distractor_that_is_mentioned_does_not_override_the_answer(reply):
    assert lenient_choice(reply, OPTIONS) == "C"


@pytest.mark.parametrize(
    "reply",
    [
        *("", "I", "I don't know", "None of the above", "A cat on a sofa.", "Answer: A cat"),
        *("A or B", "A/B", "Either C or E.", "The answer is A, B or C", "Bengal or Persian"),
        *("The answer is not A.", "Is it C?", "If the cat has spots, the answer is C."),
        *("The answer is F", "Vitamin C", "A.I. models cannot tell.", "E.g. a cat"),
        *("A\nB\nC\nD\nE", "A.\nC."),
        *("Answer: A. Bengal", "The answer is A. Wait. The answer is C."),
        *("A. Persian\nB. Cocker Spaniel\nC. Bengal", "Options:\nA. Persian, B. Cocker Spaniel"),
    ],
)
def test_a_reply_that_does_not_choose_one_option_is_never_guessed_at(reply):
    assert lenient_choice(reply, OPTIONS) is None


@pytest.mark.parametrize(
    ("reply", "letter"),
    [
        ("The correct answer is E. Maine Coon.\n\nStep 1: Read the question", "E"),
        ("The correct answer is D. English", "D"),
        ("The answer is B", None),
        ("English Cocker", None),
        ("It looks like a Persian, but on a closer", None),
    ],
)
def test_a_reply_that_was_cut_off_counts_only_if_it_had_chosen(reply, letter):
    assert lenient_choice(reply, OPTIONS, truncated=True) == letter


def test_exact_match_takes_the_stripped_letter_and_nothing_else():
    assert exact_choice(" C\n", OPTIONS) == "C"
    assert not any(exact_choice(reply, OPTIONS) for reply in ("c", "C.", "Answer: C", "F", ""))


def test_a_small_letter_is_read_only_where_it_is_no_word():
    assert [
        lenient_choice(r, OPTIONS) for r in ("a", "The answer is c.", "The answer is a cat")
    ] == [
        "A",
        "C",
        None,
    ]


@pytest.mark.parametrize("way", WAYS_TO_CHOOSE)
@settings(seeded, max_examples=8)
@given(st.permutations(NAMES))
def test_no_letter_or_name_is_read_better_than_another(way, names):
    options = dict(zip("ABCDE", names, strict=True))

    for letter, name in options.items():
        assert lenient_choice(way.format(letter=letter, name=name), options) == letter


@seeded
@given(
    st.lists(st.sampled_from([*"ABCDEF.,:()?\n⟦⟧", *NAMES, "answer is", "not", "or"])).map(" ".join)
    | st.text(),
    st.booleans(),
)
def test_any_reply_gives_an_option_or_nothing_and_agrees_with_exact_match(reply, truncated):
    letter = lenient_choice(reply, OPTIONS, truncated=truncated)

    assert letter is None or letter in OPTIONS
    assert exact_choice(reply, OPTIONS) in (None, letter)


@seeded
@given(st.lists(st.sampled_from(["the", "answer", "is", "a cat", "Rose", "clearly", ".", ":"])))
def test_a_reply_with_no_letter_and_no_name_chooses_nothing(words):
    assert lenient_choice(" ".join(words), OPTIONS) is None
