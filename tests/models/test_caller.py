import subprocess
import sys
import threading
from dataclasses import replace
from itertools import count

import pytest

from finename.models.lmms import caller as caller_module
from finename.models.lmms.caller import FAILURES_IN_A_ROW, Caller, probe_question, reply_key
from finename.models.lmms.lmm import CallFailed, LmmUnusable, Question, Reply

PROBE = probe_question().prompt
PATIENCE = 30  # only a broken test waits this long


class Store(dict):
    def put(self, key, reply):
        assert threading.current_thread() is threading.main_thread()
        self[key] = reply

    @property
    def texts(self):
        return {reply.text for reply in self.values()}


class Echo:
    """Repeats each prompt, after calling `before`. It fails on those that start with "bad"."""

    identity = "echo"

    def __init__(self, concurrency=1, before=lambda prompt: None):
        self.concurrency = concurrency
        self.before = before
        self.asked = []

    def ask(self, question):
        self.asked.append(question.prompt)
        self.before(question.prompt)
        if question.prompt.startswith("bad"):
            raise CallFailed("It broke.")
        return Reply(question.prompt, False, 10, 1)


def questions(prompts):
    return (Question(str(prompt)) for prompt in prompts)


@pytest.mark.parametrize("concurrency", [1, 4])
def test_a_resumed_run_asks_the_same_questions_and_pays_only_for_failures(concurrency):
    store, prompts = Store(), ["a", "bad", "b", "c", "past the budget"]
    first = Caller(Echo(concurrency), store, 4)
    outcomes = dict(first.ask_all(questions(prompts)))
    assert [getattr(outcomes[n], "text", None) for n in range(4)] == ["a", None, "b", "c"]
    assert (first.used, first.remaining) == (4, 0)

    lmm = Echo(concurrency)
    second = Caller(lmm, store, 4)
    assert dict(second.ask_all(questions(prompts))).keys() == outcomes.keys()
    assert (lmm.asked, second.used) == (["bad"], 4)


def test_questions_are_pulled_lazily_and_each_reply_is_stored_before_it_is_yielded():
    store, numbers = Store(), count()
    outcomes = Caller(Echo(3), store, 20).ask_all(questions(numbers))
    for done, (position, reply) in enumerate(outcomes):
        assert position < done + 3
        assert reply.text in store.texts
    assert next(numbers) == 20


def test_the_first_call_goes_alone_and_then_calls_overlap():
    together = threading.Barrier(3, timeout=PATIENCE)
    lmm = Echo(3, lambda prompt: prompt == "0" or together.wait())
    outcomes = Caller(lmm, Store(), 7).ask_all(questions(count()))
    assert (next(outcomes)[0], lmm.asked) == (0, ["0"])
    assert sorted(dict(outcomes)) == [1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize("concurrency", [1, 4])
def test_the_same_question_twice_is_paid_for_once(concurrency):
    lmm = Echo(concurrency)
    outcomes = dict(Caller(lmm, Store(), 9).ask_all(questions("abbb")))
    assert ([outcomes[n].text for n in range(4)], lmm.asked) == (list("abbb"), list("ab"))


def test_a_first_failure_stops_the_run_if_the_probe_fails_too():
    def fail(prompt):
        raise CallFailed("It is down.")

    store = Store()
    Caller(Echo(), store, 1).probe(afresh=False)  # A reply from the days when it worked.
    lmm = Echo(4, fail)
    with pytest.raises(LmmUnusable, match="It is down"):
        list(Caller(lmm, store, 9).ask_all(questions("abc")))
    assert lmm.asked == ["a", PROBE]


@pytest.mark.parametrize("concurrency", [1, 4])
@pytest.mark.parametrize("budget", [1, 2, 3, 4])
def test_a_first_photo_that_is_refused_costs_one_probe_within_the_budget(concurrency, budget):
    lmm = Echo(concurrency)
    caller = Caller(lmm, Store(), budget)
    outcomes = dict(caller.ask_all(questions(["bad", "a", "b"])))
    assert isinstance(outcomes[0], CallFailed)
    assert sorted(lmm.asked) == sorted(["bad", PROBE, "a", "b"][:budget])
    assert caller.used == budget


def test_many_failures_stop_the_run_only_in_a_row():
    scattered = [prompt for n in range(20) for prompt in (n, f"bad {n}")]
    store = Store()
    for _ in ("first", "resumed"):
        assert len(list(Caller(Echo(), store, 99).ask_all(questions(scattered)))) == 40
    with pytest.raises(LmmUnusable, match=f"{FAILURES_IN_A_ROW} calls failed in a row"):
        list(Caller(Echo(), store, 99).ask_all(questions(["a", *scattered[1::2]])))


def test_a_fallback_shares_one_of_the_budget_and_its_stored_reply_serves():
    store, lmm = Store(), Echo()
    for _ in ("first", "resumed"):
        caller = Caller(lmm, store, 1)
        assert caller.ask(Question("bad"), fallback=Question("a")).text == "a"
        assert (lmm.asked, caller.used) == (["bad", "a"], 1)
    assert caller.ask(Question("b")) is None


def test_replies_in_flight_are_stored_when_another_call_ends_the_run():
    fatal_call_made = threading.Event()

    def before(prompt):
        if prompt == "slow":
            fatal_call_made.wait(PATIENCE)
        elif prompt == "fatal":
            fatal_call_made.set()
            raise LmmUnusable("No credit.")

    store = Store()
    with pytest.raises(LmmUnusable, match="No credit"):
        list(Caller(Echo(2, before), store, 9).ask_all(questions(["a", "slow", "fatal"])))
    assert store.texts == {"a", "slow"}


def test_ctrl_c_stores_what_arrives_and_abandons_a_hung_call(monkeypatch):
    monkeypatch.setattr(caller_module, "GRACE_SECONDS", 1.0)
    released = {"a": threading.Event(), "slow": threading.Event(), "hung": threading.Event()}
    released["a"].set()

    def interrupted():
        yield from questions(["a", "hung", "slow"])
        released["slow"].set()
        raise KeyboardInterrupt

    store, lmm = Store(), Echo(4, lambda prompt: released[prompt].wait(PATIENCE))
    with pytest.raises(KeyboardInterrupt):
        list(Caller(lmm, store, 9).ask_all(interrupted()))
    released["hung"].set()
    assert store.texts == {"a", "slow"}


def test_a_key_covers_all_that_shapes_the_reply():
    question = Question("a", (b"1", b"2"), {"x": 1, "y": 2})
    changes = [
        {"prompt": "b"},
        {"images": (b"2", b"1")},
        {"images": (b"12",)},
        {"json_schema": None},
        {"max_tokens": 1},
    ]
    keys = [reply_key("m", replace(question, **change)) for change in changes]
    assert len({*keys, reply_key("m", question), reply_key("n", question)}) == 7
    reordered = replace(question, json_schema={"y": 2, "x": 1})
    assert reply_key("m", reordered) == reply_key("m", question)


def test_nothing_heavy_is_imported_before_a_model_is_asked():
    code = (
        "import sys, finename.naming.namers.from_photos, finename.naming.namers.recording;"
        "import finename.models.lmms.local;"
        "assert not {'openai', 'torch', 'transformers'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
