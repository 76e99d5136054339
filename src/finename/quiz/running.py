"""The `quiz run` job: put to a model the turns that it has not answered yet."""

import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from finename.database import is_read_only
from finename.errors import FinenameError
from finename.failures import check_writable
from finename.labelling.fitters.namers import make_lmm
from finename.labelling.settings import Settings
from finename.models.engine import Engine
from finename.models.lmms.caller import Caller, reply_key
from finename.models.lmms.lmm import CallFailed, Lmm, OutOfTokens, Question, Reply
from finename.progress import Progress
from finename.quiz.formats.replies_file import RepliesFile, Respondent
from finename.quiz.formats.tsv_reader import QuizFile
from finename.quiz.questions import Mode, QuizQuestion, Turn, all_turns, prompt
from finename.quiz.wording import public_name, short_name
from finename.quiz.zero_shot import ZeroShot
from finename.tables.atomic import sole_writer
from finename.threads import in_threads

_Waiting = list[tuple[Turn, QuizQuestion]]


@dataclass(frozen=True)
class Tally:
    """Of the turns of one mode. `cause` is that of the last failure."""

    replies: Path
    answered: int
    failed: int
    unasked: int
    cause: str | None


def default_output(quiz: Path, model: str) -> Path:
    name = re.sub(r"[^\w.-]+", "-", short_name(public_name(model)))
    return quiz.with_name(f"{quiz.stem}.{name}.replies")


class _Examinee:
    """An LMM that reasons until its tokens are gone has replied: it is truncated, and paid for."""

    def __init__(self, lmm: Lmm) -> None:
        self._lmm = lmm
        self.identity, self.concurrency = lmm.identity, lmm.concurrency

    def ask(self, question: Question) -> Reply:
        try:
            return self._lmm.ask(question)
        except OutOfTokens as failure:
            return failure.reply


@dataclass(frozen=True)
class Running:
    file: QuizFile
    output: Path
    mode: Mode
    progress: Progress
    device: str = "auto"

    def ask_lmm(self, settings: Settings, max_tokens: int, concurrency: int) -> Tally:
        """Ask the LMM of `settings`, in at most its `max_calls` new calls."""
        lmm = make_lmm(settings, Engine(self.progress, device=self.device), concurrency)
        assert lmm
        sent = "" if self.mode == "blind" else ", which is sent the photos"
        where = f"at {settings.lmm_url}{sent}" if settings.lmm_url else "here"
        who, most = f"{settings.lmm} {where}", settings.max_calls
        if not most and not self.output.exists():
            return self._count(who)
        model = public_name(settings.lmm or "")
        with self._replies(Respondent(model, lmm.identity, max_tokens)) as replies:
            waiting = self._waiting(replies)
            self._announce(len(waiting), who, most)
            if waiting and most:
                self._call(_Examinee(lmm), waiting, replies, max_tokens, most)
            return self._tally(replies)

    def ask_encoder(self, model: str, max_calls: int | None = None) -> Tally:
        """The encoder's reply is the letter of the option that is nearest to the photo."""
        if self.mode in ("blind", "open"):
            raise FinenameError(
                f"An encoder needs both photo and options: --mode {self.mode} is for LMMs."
            )
        who = f"{model} here"
        if max_calls == 0 and not self.output.exists():
            return self._count(who)
        checkpoint = Engine(self.progress).checkpoint(model)
        names = {name for each in self.file.quiz.questions for name in each.options.values()}
        respondent = Respondent(public_name(checkpoint.model), checkpoint.revision)
        with self._replies(respondent) as replies:
            waiting = self._waiting(replies)
            if max_calls is not None:
                self._announce(len(waiting), who, max_calls)
            if allowed := waiting[:max_calls]:
                with closing(ZeroShot(model, names, self.device, self.progress)) as encoder:
                    self._choose(encoder, allowed, replies)
            return self._tally(replies)

    def _count(self, who: str) -> Tally:
        """With no replies yet, counting needs neither the model nor a file."""
        turns = sum(1 for _ in all_turns(self.file.quiz.questions, self.mode))
        self._announce(turns, who, 0)
        return Tally(self.output, 0, 0, turns, None)

    @contextmanager
    def _replies(self, respondent: Respondent) -> Iterator[RepliesFile]:
        if self.output.suffix.lower() == ".tsv":  # `quiz score` would take it for a quiz.
            raise FinenameError("Replies are not kept as a .tsv file: choose another --output.")
        check_writable(self.output, "--output")
        if is_read_only(self.output):
            raise FinenameError(f"{self.output} is read-only: give --output a copy of it.")
        self.output.parent.mkdir(parents=True, exist_ok=True)
        # A second run waits, and then finds the replies there that it would have paid for again.
        with (
            sole_writer(self.output.with_name(f".{self.output.name}.lock")),
            closing(RepliesFile(self.output, create=True)) as replies,
        ):
            replies.begin(respondent, self.file.quiz, self.file.path)
            yield replies

    def _waiting(self, replies: RepliesFile) -> _Waiting:
        """New turns come first, so that one which always fails never bars the way to the rest."""
        attempts = replies.attempts()
        every = dict(all_turns(self.file.quiz.questions, self.mode))
        new = [turn for turn in every if turn not in attempts]
        again = [turn for turn, attempt in attempts.items() if turn in every and not attempt.reply]
        return [(turn, every[turn]) for turn in new + again]

    def _announce(self, waiting: int, who: str, max_calls: int) -> None:
        capped = f", and --max-calls allows {max_calls:,}" * (waiting > max_calls)
        self.progress.note(f"Calls needed to {who}: {waiting:,}{capped}.")

    def _call(
        self, lmm: Lmm, waiting: _Waiting, replies: RepliesFile, max_tokens: int, max_calls: int
    ) -> None:
        keys: list[tuple[Turn, str]] = []

        def questions() -> Iterator[Question]:
            for turn, shown in waiting:
                images = () if self.mode == "blind" else (self.file.jpeg(shown),)
                question = Question(prompt(shown, self.mode), images, max_tokens=max_tokens)
                keys.append((turn, reply_key(lmm.identity, question)))
                # Before the call, so that storing its reply is the one step that answers the turn.
                replies.record(keys[-1:])
                yield question

        caller = Caller(lmm, replies.store, max_calls, has_replied=replies.has_replies())
        with (
            self.progress.task("Asking", min(len(waiting), max_calls)) as advance,
            closing(caller.ask_all(questions())) as outcomes,
        ):
            for position, outcome in outcomes:
                if isinstance(outcome, CallFailed):
                    replies.record([keys[position]], failure=str(outcome))
                advance(1)

    def _choose(self, encoder: ZeroShot, waiting: _Waiting, replies: RepliesFile) -> None:
        with self.progress.task("Answering", len(waiting)) as advance:
            for start in range(0, len(waiting), encoder.batch_size):
                turns, shown = zip(*waiting[start : start + encoder.batch_size], strict=True)
                jpegs = list(in_threads(self.file.jpeg, shown, ahead=len(shown)))
                letters = encoder.choose(jpegs, [question.options for question in shown])
                for letter in set(letters):  # An encoder has no other replies, so each is its key.
                    replies.store.put(letter, Reply(letter))
                replies.record(zip(turns, letters, strict=True))
                advance(len(turns))

    def _tally(self, replies: RepliesFile) -> Tally:
        attempts = replies.attempts()
        turns = [attempts.get(turn) for turn, _ in all_turns(self.file.quiz.questions, self.mode)]
        answered = sum(1 for each in turns if each and each.reply)
        causes = [each.failure for each in turns if each and each.failure and not each.reply]
        unasked = len(turns) - answered - len(causes)
        return Tally(self.output, answered, len(causes), unasked, causes[-1] if causes else None)
