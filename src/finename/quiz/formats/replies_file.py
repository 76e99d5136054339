"""One model's replies to one quiz, in a file that holds all that scoring needs."""

import os
import sqlite3
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from pydantic import TypeAdapter, ValidationError

from finename.database import connect, is_damage
from finename.errors import FinenameError
from finename.models.lmms.lmm import Reply
from finename.quiz.questions import Quiz, Turn
from finename.run.replies import Replies

FORMAT = 1
_APPLICATION_ID = int.from_bytes(b"fnqz")
_SCHEMA = f"""
    BEGIN IMMEDIATE;
    CREATE TABLE heading (id INTEGER PRIMARY KEY CHECK (id = 1), json TEXT NOT NULL);
    CREATE TABLE replies (
        key TEXT PRIMARY KEY,
        text TEXT NOT NULL,
        truncated INTEGER NOT NULL,
        prompt_tokens INTEGER,
        completion_tokens INTEGER
    );
    CREATE TABLE turns (
        mode TEXT NOT NULL,
        question TEXT NOT NULL,
        rotation INTEGER NOT NULL,
        key TEXT NOT NULL,
        failure TEXT,
        UNIQUE (mode, question, rotation)
    );
    PRAGMA application_id = {_APPLICATION_ID};
    PRAGMA user_version = {FORMAT};
    COMMIT;
"""


@dataclass(frozen=True)
class Respondent:
    model: str
    identity: str
    """All that shapes its replies, which for an encoder is its revision. It holds no key."""
    max_tokens: int | None = None


@dataclass(frozen=True)
class Heading:
    respondent: Respondent
    quiz: Quiz
    quiz_path: str
    """From the folder of the replies to where the quiz was last seen, for its photos."""


class Attempt(NamedTuple):
    """A turn that was put. With neither reply nor failure, it was interrupted or is on its way."""

    key: str
    reply: Reply | None
    failure: str | None


_HEADING = TypeAdapter(Heading)


class RepliesFile:
    """Opens the file at `path`. With `create`, one that is not there is started."""

    def __init__(self, path: Path, *, create: bool = False) -> None:
        if not path.is_file() and (path.exists() or not create):
            raise FinenameError(f"There is no file of replies at {path}.")
        self.path = path
        try:
            self._connection = connect(path, durable=True)
            if create and not path.stat().st_size:
                self._connection.executescript(_SCHEMA)
            self._check_format()
        except sqlite3.DatabaseError as error:
            if not is_damage(error):
                raise
            raise self._not_replies() from error
        self.store = Replies(self._connection)

    def heading(self) -> Heading | None:
        row = self._connection.execute("SELECT json FROM heading").fetchone()
        try:
            return row and _HEADING.validate_json(row[0])
        except ValidationError as error:
            raise self._not_replies() from error

    def begin(self, respondent: Respondent, quiz: Quiz, quiz_path: Path) -> None:
        """Claim the file. Once it holds a reply, it is for that quiz and that model alone."""
        earlier = self.heading()
        if earlier and self.has_replies():
            self._check_same(earlier, respondent, quiz)
        where = quiz_path.resolve()
        with suppress(ValueError):  # On Windows, no path leads from one drive to another.
            where = Path(os.path.relpath(where, self.path.resolve().parent))
        heading = _HEADING.dump_json(Heading(respondent, quiz, where.as_posix())).decode()
        with self._connection:
            if earlier and earlier.quiz.digest != quiz.digest:
                self._connection.execute("DELETE FROM turns")
            self._connection.execute("REPLACE INTO heading VALUES (1, ?)", (heading,))

    def has_replies(self) -> bool:
        return self._connection.execute("SELECT 1 FROM replies").fetchone() is not None

    def attempts(self) -> dict[Turn, Attempt]:
        """The latest attempt at each turn, the oldest first."""
        rows = self._connection.execute(
            "SELECT mode, question, rotation, key, failure FROM turns ORDER BY rowid"
        )
        return {
            Turn(mode, index, rotation): Attempt(key, self.store.get(key), failure)
            for mode, index, rotation, key, failure in rows.fetchall()
        }

    def record(self, keys: Iterable[tuple[Turn, str]], failure: str | None = None) -> None:
        """Say under which key of `store` each turn's reply is, or will be."""
        rows = [(*turn, key, failure) for turn, key in keys]
        with self._connection:
            self._connection.executemany("REPLACE INTO turns VALUES (?, ?, ?, ?, ?)", rows)

    def close(self) -> None:
        self._connection.close()

    def _check_format(self) -> None:
        application, version = (
            self._connection.execute(f"PRAGMA {name}").fetchone()[0]
            for name in ("application_id", "user_version")
        )
        if application != _APPLICATION_ID:
            raise self._not_replies()
        if version > FORMAT:
            raise FinenameError(
                f"{self.path} has format {version}, and this finename reads up to {FORMAT}: "
                "upgrade finename."
            )

    def _check_same(self, earlier: Heading, respondent: Respondent, quiz: Quiz) -> None:
        before = earlier.respondent
        if earlier.quiz.digest != quiz.digest:
            whose = "replies to another quiz"
        elif before.identity != respondent.identity:
            whose = f"the replies of another model, endpoint or revision ({before.model})"
        elif before.max_tokens != respondent.max_tokens:
            whose = f"replies that were asked for with --max-tokens {before.max_tokens}"
        else:
            return
        raise FinenameError(f"{self.path} holds {whose}: choose another --output.")

    def _not_replies(self) -> FinenameError:
        return FinenameError(f"{self.path} is damaged, or is not a file that `quiz run` wrote.")
