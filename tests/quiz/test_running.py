import threading
from collections import Counter

import pytest
from as_a_user import Process, command, table
from quiz.toy_quiz import (
    answered,
    ask,
    build,
    knows,
    offered,
    photo_of,
    read_tsv,
    scores,
    seeing,
    write_tsv,
)
from scripted_endpoint import HANG, NO_CREDIT, ScriptedEndpoint, answer, error, no_message
from served_lmm import MODEL


@pytest.fixture
def server(quiz):
    with ScriptedEndpoint(seeing(quiz, knows)) as running:
        yield running


@pytest.fixture
def replies(quiz):
    return quiz.with_name("pets.model.replies")


def test_a_model_is_sent_the_photo_and_the_prompt_and_nothing_else(quiz, server):
    ask(quiz, server, "--max-calls", 1).succeeded()

    (request,), row = server.requests, read_tsv(quiz)[0]
    options = "".join(f"{letter}. {row[letter]}\n" for letter in "ABCDE")
    assert request.images == [photo_of(row)]
    assert request.prompt == (
        f"Question: What exactly is shown in this photo?\nOptions:\n{options}"
        "Please select the correct answer from the options above. \n"
    )


def test_a_run_goes_on_from_its_cap_and_pays_for_nothing_twice(quiz, server, replies, out):
    assert "21, and --max-calls allows 0" in ask(quiz, server, "--max-calls", 0).err
    assert "ask the other 13" in ask(quiz, server, "--max-calls", 8).out
    assert scores(out, replies)["pets", "model", "plain"]["asked"] == "8"

    ask(quiz, server).succeeded()
    ask(quiz, server).succeeded()

    assert len(server.requests) == len({each.images[0] for each in server.requests}) == 21


def test_an_encoder_keeps_to_the_most_calls_too(quiz, clip, tmp_path):
    def asked(model, *options):
        return command("quiz", "run", quiz, "--encoder", model, *options).succeeded()

    assert "21, and --max-calls allows 0" in asked(clip, "--max-calls", 0).err
    assert list(tmp_path.iterdir()) == [quiz]
    assert "has 8 replies" in asked(clip, "--max-calls", 8).out
    assert "ask the other 13" in asked(clip, "--max-calls", 0).out
    assert "has 21 replies" in asked(clip).out


@pytest.mark.parametrize("mode", ["blind", "open"])
def test_unparsed_and_failed_replies_count_apart_and_only_failures_are_asked_again(
    quiz, replies, out, mode
):
    steps = [answer("I cannot tell."), no_message("content_filter: OTHER"), answer("...")]
    with ScriptedEndpoint(steps) as server:
        said = ask(quiz, server, "--mode", mode, "--concurrency", 1).succeeded().out
        (before,), made = scores(out, replies).values(), len(server.requests)
        ask(quiz, server, "--mode", mode).succeeded()
    (after,) = scores(out, replies).values()

    assert "1 call failed, the last with: The model model gave no answer: a content filter" in said
    assert [(each["unparsed"], each["failed"], each["right"]) for each in (before, after)] == [
        ("20", "1", "0"),
        ("21", "0", "0"),
    ]
    assert len(server.requests) == made + 1


@pytest.mark.slow
def test_a_killed_run_keeps_every_reply_that_had_come(quiz, replies):
    is_stuck = threading.Event()

    def hang(request):
        is_stuck.set()
        return HANG

    knowing = seeing(quiz, knows)
    with ScriptedEndpoint([*[knowing] * 5, hang, knowing]) as server:
        options = ["--lmm", "model", "--lmm-url", server.url, "--concurrency", 1]
        process = Process("quiz", "run", quiz, *options)
        assert is_stuck.wait(120)
        process.kill()
        process.finish()

        assert "has 21 replies" in ask(quiz, server).succeeded().out

    assert len(server.requests) == 22


def test_calls_overlap_and_each_reply_finds_its_question(quiz, out):
    five_at_once, first = threading.Barrier(5, timeout=60), read_tsv(quiz)[0]

    def reply(request, row):
        if row != first:  # The first goes alone, to show that the endpoint works.
            five_at_once.wait()
        return knows(request, row)

    (row,) = scores(out, answered(quiz, reply, "--concurrency", 5)).values()

    assert row["right"] == "21"


def test_only_failed_calls_are_made_again(quiz, replies):
    knowing = seeing(quiz, knows)
    with ScriptedEndpoint([error(400, "Content refused."), knowing]) as server:
        said = ask(quiz, server).succeeded().out
        assert "has 20 replies" in said
        assert "1 call failed" in said
        made = len(server.requests)

        assert "has 21 replies" in ask(quiz, server).out

    assert len(server.requests) == made + 1


def test_an_empty_account_stops_the_run_and_loses_nothing(quiz, replies, out):
    with ScriptedEndpoint([*[seeing(quiz, knows)] * 3, NO_CREDIT]) as server:
        assert "credit" in ask(quiz, server, "--concurrency", 1).refusal()

    (row,) = scores(out, replies).values()
    assert (row["asked"], row["right"]) == ("3", "3")


def test_reasoning_that_never_ends_is_truncated_and_is_paid_for_once(quiz, replies, out):
    with ScriptedEndpoint(answer("", finish_reason="length")) as server:
        ask(quiz, server).succeeded()
        made = len(server.requests)
        ask(quiz, server).succeeded()

    (row,) = scores(out, replies).values()
    assert len(server.requests) == made
    assert (row["truncated"], row["failed"]) == ("21", "0")
    assert int(row["completion_tokens"]) == 10 * made


def test_a_circular_question_counts_only_if_every_rotation_is_right(quiz, replies, out):
    def knows_only_pugs(request, row):
        return knows(request, row) if row["category"] == "Pug" else row["answer"]

    with ScriptedEndpoint(seeing(quiz, knows_only_pugs)) as server:
        ask(quiz, server).succeeded()
        ask(quiz, server, "--mode", "circular").succeeded()

    found = scores(out, replies)
    assert [found["pets", "model", mode]["right"] for mode in ("plain", "circular")] == ["21", "3"]
    places = Counter(
        (each.images[0], *pair) for each in server.requests for pair in offered(each).items()
    )
    assert set(places.values()) == {1}
    assert len(server.requests) == 5 * 21


def test_the_blind_control_has_the_same_prompts_and_no_photos(quiz, server, replies, out):
    ask(quiz, server, "--mode", "blind").succeeded()
    blind = server.requests.copy()
    ask(quiz, server).succeeded()

    assert not any(each.images for each in blind)
    assert {each.prompt for each in blind} == {each.prompt for each in server.requests[-21:]}
    under_a = sum(row["answer"] == "A" for row in read_tsv(quiz))
    assert scores(out, replies)["pets", "model", "blind"]["right"] == str(under_a)


def test_an_open_question_has_no_options_and_takes_aliases(quiz, out):
    said = {
        "Beagle": "beagle",
        "Bengal": "This is a Bengal cat, lying on a rug.",
        "Pug": "Pug-dog",
        "English Cocker Spaniel": "Beagle",
        "Cocker Spaniel": "Dog",
        "Maine Coon": "Felis catus",
        "Persian": "I cannot tell.",
    }

    def reply(request, row):
        return "It was offered options." if offered(request) else said[row["category"]]

    (row,) = scores(out, answered(quiz, reply, "--mode", "open")).values()

    outcomes = {each["label"]: each["outcome"] for each in table(out / "quiz-replies.csv")}
    assert outcomes == {
        **dict.fromkeys(["Beagle", "Bengal", "Pug"], "right"),
        **dict.fromkeys(["English Cocker Spaniel", "Cocker Spaniel", "Maine Coon"], "wrong"),
        "Persian": "unparsed",
    }
    assert (float(row["exact"]), float(row["lenient"])) == (3 / 21, 9 / 21)


def test_an_open_question_takes_the_quizs_own_aliases(quiz, out):
    write_tsv(quiz, [row | {"aliases": f"x|kind {row['file']}"} for row in read_tsv(quiz)[:5]])

    replies = answered(quiz, lambda request, row: f"Kind {row['file']}", "--mode", "open")

    assert scores(out, replies)["pets", "model", "open"]["right"] == "5"


def test_a_file_of_replies_is_for_one_quiz_and_one_model(quiz, breeds, server, replies):
    ask(quiz, server, "--max-calls", 1).succeeded()
    before = replies.read_bytes()

    assert "another model" in ask(quiz, server, "--output", replies, model="other").refusal()
    assert "--max-tokens 512" in ask(quiz, server, "--max-tokens", 9).refusal()
    (notes := quiz.with_name("notes.txt")).write_text("The user's own.", encoding="utf-8")
    assert "not a file that `quiz run` wrote" in ask(quiz, server, "--output", notes).refusal()
    build(breeds, quiz, "--seed", 1)
    assert "holds replies to another quiz" in ask(quiz, server).refusal()
    assert replies.read_bytes() == before


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ([], "either --lmm or --encoder"),
        (["--lmm", "a/b", "--encoder", "a/c"], "either --lmm or --encoder"),
        (["--encoder", "a/c", "--mode", "blind"], "is for LMMs"),
    ],
)
def test_a_run_needs_one_model_that_can_take_the_mode(quiz, options, cause):
    assert cause in command("quiz", "run", quiz, *options).refusal()


@pytest.mark.slow
def test_a_real_model_on_this_machine_gives_a_reply_that_parses(quiz, out):
    options = ["--mode", "blind", "--max-calls", 1, "--max-tokens", 8]  # A photo takes seconds.

    command("quiz", "run", quiz, "--lmm", MODEL, *options).succeeded()

    (row,) = scores(out, quiz.with_name("pets.SmolVLM-256M-Instruct.replies")).values()
    assert int(row["right"]) + int(row["wrong"]) == 1
    assert int(row["prompt_tokens"]) > 40
