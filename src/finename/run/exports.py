"""What a run remembers of its exports: each photo's side of a split, and the files it wrote."""

import sqlite3
from collections.abc import Mapping


class Exports:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def sides(self, seed: int, test_share: float) -> dict[str, str]:
        """By digest, with those of photos that have since gone missing."""
        query = "SELECT digest, side FROM splits WHERE seed = ? AND test_share = ?"
        return dict(self._connection.execute(query, (seed, test_share)).fetchall())

    def add_sides(self, seed: int, test_share: float, sides: Mapping[str, str]) -> None:
        """A photo that has a side keeps it."""
        with self._connection as database:
            database.executemany(
                "INSERT OR IGNORE INTO splits VALUES (?, ?, ?, ?)",
                ((seed, test_share, digest, side) for digest, side in sides.items()),
            )

    def has_written(self, checksum: str) -> bool:
        query = "SELECT 1 FROM exported_files WHERE checksum = ?"
        return self._connection.execute(query, (checksum,)).fetchone() is not None

    def add_written(self, checksum: str) -> None:
        with self._connection as database:
            database.execute("INSERT OR IGNORE INTO exported_files VALUES (?)", (checksum,))
