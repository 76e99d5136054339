"""Puts questions to an LMM within a budget, and never pays for a reply twice."""

import hashlib
import io
import json
import queue
import threading
import time
from collections.abc import Generator, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Protocol

from PIL import Image

from finename.models.lmms.lmm import CallFailed, Lmm, LmmUnusable, Question, Reply

FAILURES_IN_A_ROW = 8
# Replies on their way are paid for, so a stop waits this long to store them.
GRACE_SECONDS = 5.0
Outcomes = Generator[tuple[int, Reply | CallFailed], None, None]


class ReplyStore(Protocol):
    """Keeps replies. It is used only from the thread that asks the `Caller`."""

    def get(self, key: str) -> Reply | None: ...

    def put(self, key: str, reply: Reply) -> None: ...


def reply_key(identity: str, question: Question) -> str:
    """Digest all that a reply depends on."""
    images = [hashlib.sha256(image).hexdigest() for image in question.images]
    parts = [identity, question.prompt, question.json_schema, question.max_tokens, images]
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=dict).encode()).hexdigest()


@dataclass
class _Call:
    """One paid call: its forms by key, best first, and the positions that wait for it."""

    forms: dict[str, Question]
    positions: list[int] = field(default_factory=list)


# A call, the key of the form that was asked last, and what came of it.
_Result = tuple[_Call, str, Reply | Exception]


class Caller:
    """Asks `lmm`, through `store`, at most `max_calls` questions.

    Every question takes one of the budget, whether stored or paid for, answered or failed, so
    that a resumed run asks exactly what the first one did. `used` counts them. `has_replied` says
    that the model is known to work, for a job that leaves out the questions that it has replies to.
    """

    def __init__(
        self, lmm: Lmm, store: ReplyStore, max_calls: int, *, has_replied: bool = False
    ) -> None:
        self._lmm = lmm
        self._store = store
        self._max_calls = max_calls
        self._may_overlap = False
        self._has_any_reply = has_replied
        self._failures_in_a_row = 0
        self.used = 0

    @property
    def remaining(self) -> int:
        """How many more questions the budget allows."""
        return max(0, self._max_calls - self.used)

    def ask(
        self, question: Question, *, fallback: Question | None = None
    ) -> Reply | CallFailed | None:
        """Put one question, or its `fallback` if that fails. None means the budget is spent.

        The two take one of the budget together, and a stored reply to either serves.
        """
        forms = [question] if fallback is None else [question, fallback]
        return dict(self._ask_each([forms])).get(0)

    def ask_all(self, questions: Iterable[Question]) -> Outcomes:
        """Yield each question's position and outcome, in the order that they complete.

        Questions are pulled as they are needed, and none past the budget. Calls go one at a time
        until one succeeds. Raises `LmmUnusable` when the model does, when the very first call
        fails and a probe does too, and when many fail in a row.
        """
        return self._ask_each([question] for question in questions)

    def probe(self, *, afresh: bool) -> None:
        """Spend one of the budget, if any is left, to raise `LmmUnusable` for a broken model.

        A stored reply shows only that the model once worked, and does not serve if `afresh`.
        """
        list(self._ask_each([[probe_question()]], afresh=afresh))

    def _ask_each(
        self, questions: Iterable[Sequence[Question]], *, afresh: bool = False
    ) -> Outcomes:
        waiting = enumerate(questions)
        in_flight: list[_Call] = []
        results: queue.SimpleQueue[_Result] = queue.SimpleQueue()
        try:
            while True:
                room = self._lmm.concurrency if self._may_overlap else 1
                may_ask = self.remaining and len(in_flight) < room and results.empty()
                if may_ask and (following := next(waiting, None)):
                    position, forms = following
                    if stored := self._put(position, forms, in_flight, results, afresh=afresh):
                        yield position, stored
                elif in_flight:
                    # Waking now and then lets Ctrl-C through on Windows.
                    try:
                        call, key, result = results.get(timeout=0.5)
                    except queue.Empty:
                        continue
                    in_flight.remove(call)
                    outcome = self._settle(key, result)
                    yield from ((position, outcome) for position in call.positions)
                else:
                    return
        finally:
            self._store_stragglers(len(in_flight), results)

    def _put(
        self,
        position: int,
        forms: Sequence[Question],
        in_flight: list[_Call],
        results: queue.SimpleQueue[_Result],
        *,
        afresh: bool,
    ) -> Reply | None:
        """Return the stored reply, or see that a call for it is on its way."""
        self.used += 1
        keyed = {reply_key(self._lmm.identity, form): form for form in forms}
        for key in keyed:
            if not afresh and (stored := self._store.get(key)):
                self._has_any_reply, self._failures_in_a_row = True, 0
                return stored
        for call in in_flight:
            if call.forms.keys() == keyed.keys():
                call.positions.append(position)
                return None
        call = _Call(keyed, [position])
        if self._lmm.concurrency == 1:
            # On this thread, Ctrl-C reaches a local model in the middle of its reply.
            self._call(call, results)
        else:
            # Not an executor: Python joins those threads at exit, so a hung call would block it.
            threading.Thread(target=self._call, args=(call, results), daemon=True).start()
        in_flight.append(call)
        return None

    def _call(self, call: _Call, results: queue.SimpleQueue[_Result]) -> None:
        result: Reply | Exception
        for key, question in call.forms.items():  # noqa: B007 (the last key is used below)
            try:
                result = self._lmm.ask(question)
            except Exception as error:
                result = error
            if not isinstance(result, CallFailed):
                break
        results.put((call, key, result))

    def _settle(self, key: str, result: Reply | Exception) -> Reply | CallFailed:
        if isinstance(result, Reply):
            self._store.put(key, result)
            self._may_overlap, self._has_any_reply, self._failures_in_a_row = True, True, 0
            return result
        if not isinstance(result, CallFailed):
            raise result
        if key == reply_key(self._lmm.identity, probe_question()):
            raise LmmUnusable(str(result)) from None
        # The fault may be this photo's alone, and then it must not bar the run from ever finishing.
        if not self._has_any_reply:
            self.probe(afresh=True)
        self._failures_in_a_row += 1
        if self._failures_in_a_row >= max(FAILURES_IN_A_ROW, 2 * self._lmm.concurrency):
            count = self._failures_in_a_row
            raise LmmUnusable(f"{count} calls failed in a row, the last with: {result}") from None
        return result

    def _store_stragglers(self, count: int, results: queue.SimpleQueue[_Result]) -> None:
        deadline = time.monotonic() + GRACE_SECONDS
        with suppress(queue.Empty):
            for _ in range(count):
                _, key, result = results.get(timeout=max(0.0, deadline - time.monotonic()))
                if isinstance(result, Reply):
                    self._store.put(key, result)


def probe_question() -> Question:
    """It holds no photo of the user's, so a model has no reason to refuse it."""
    grey = io.BytesIO()
    Image.new("RGB", (64, 64), "grey").save(grey, "JPEG")
    return Question("Reply with the colour of this image.", (grey.getvalue(),), None, 16)
