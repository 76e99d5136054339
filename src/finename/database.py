"""SQLite, set up once for every file that the program keeps."""

import os
import sqlite3
from pathlib import Path

_BUSY_SECONDS = 60


def connect(path: Path, *, durable: bool) -> sqlite3.Connection:
    """Open or create a database. `with connection:` is a transaction that takes the write lock.

    No crash damages either kind. A durable one also keeps its last commit through a power cut.
    """
    connection = sqlite3.connect(
        path, timeout=_BUSY_SECONDS, isolation_level="IMMEDIATE", check_same_thread=False
    )
    connection.row_factory = sqlite3.Row
    # The rollback journal, not WAL: it works on network drives, and leaves one file to copy.
    connection.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
    connection.execute("PRAGMA foreign_keys = ON")
    return connection


def is_read_only(path: Path) -> bool:
    """Whether the database cannot be changed or made. A change puts a journal beside it."""
    folder = next(each for each in path.absolute().parents if each.exists())
    return any(each.exists() and not os.access(each, os.W_OK) for each in (path, folder))


def is_damage(error: sqlite3.Error) -> bool:
    """Whether the file itself is at fault, and not the disk or another process."""
    primary_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return primary_code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
