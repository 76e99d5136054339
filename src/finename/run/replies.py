"""Every reply that a run has paid for."""

import sqlite3

from finename.models.lmms.lmm import Reply


class Replies:
    """A `ReplyStore` in the run's database. Each reply is committed as it comes."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def get(self, key: str) -> Reply | None:
        row = self._connection.execute(
            "SELECT text, truncated, prompt_tokens, completion_tokens FROM replies WHERE key = ?",
            (key,),
        ).fetchone()
        return None if row is None else Reply(row[0], bool(row[1]), row[2], row[3])

    def put(self, key: str, reply: Reply) -> None:
        # JSON can carry half of a surrogate pair, which SQLite cannot store.
        text = reply.text.encode("utf-8", "replace").decode("utf-8")
        with self._connection:
            self._connection.execute(
                "INSERT OR IGNORE INTO replies VALUES (?, ?, ?, ?, ?)",
                (key, text, reply.truncated, reply.prompt_tokens, reply.completion_tokens),
            )
