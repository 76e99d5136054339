"""The tables of a run, and how an older run is brought up to date."""

import sqlite3
from contextlib import closing
from pathlib import Path

from finename.errors import FinenameError

# Step n makes format n + 1. A released step never changes: append a new one.
MIGRATIONS = (
    """
    CREATE TABLE places (name TEXT PRIMARY KEY, path TEXT NOT NULL);
    CREATE TABLE photos (id INTEGER PRIMARY KEY, digest TEXT NOT NULL UNIQUE);
    CREATE TABLE files (
        path TEXT PRIMARY KEY,
        size INTEGER NOT NULL,
        mtime_ns INTEGER NOT NULL,
        twin_of TEXT,
        failure TEXT,
        digest TEXT REFERENCES photos (digest),
        orientation INTEGER NOT NULL,
        width INTEGER NOT NULL,
        height INTEGER NOT NULL,
        truncated INTEGER NOT NULL,
        taken_at TEXT,
        latitude REAL,
        longitude REAL,
        camera TEXT,
        missing INTEGER NOT NULL DEFAULT 0
    );
    CREATE TABLE replies (
        key TEXT PRIMARY KEY,
        text TEXT NOT NULL,
        truncated INTEGER NOT NULL,
        prompt_tokens INTEGER,
        completion_tokens INTEGER
    );
    CREATE TABLE classes (id INTEGER PRIMARY KEY, description TEXT NOT NULL);
    CREATE TABLE fits (
        id INTEGER PRIMARY KEY,
        made_at TEXT NOT NULL,
        settings TEXT NOT NULL,
        inputs TEXT NOT NULL,
        photos_fingerprint TEXT NOT NULL,
        lmm_calls INTEGER NOT NULL,
        failed_calls INTEGER NOT NULL,
        classifier BLOB
    );
    CREATE TABLE namings (
        digest TEXT PRIMARY KEY REFERENCES photos (digest),
        names TEXT NOT NULL,
        scientific_name TEXT,
        reply TEXT NOT NULL
    );
    CREATE TABLE labels (
        digest TEXT PRIMARY KEY REFERENCES photos (digest),
        fit_id INTEGER NOT NULL REFERENCES fits,
        class_id INTEGER NOT NULL REFERENCES classes,
        confidence REAL NOT NULL,
        status TEXT NOT NULL,
        safe_name TEXT NOT NULL,
        runners_up TEXT NOT NULL
    )
    """,
    """
    CREATE TABLE actions (
        id INTEGER PRIMARY KEY,
        reviewer TEXT NOT NULL,
        made_at TEXT NOT NULL,
        drawn TEXT NOT NULL,
        undoes INTEGER UNIQUE REFERENCES actions
    );
    CREATE TABLE answers (
        action_id INTEGER NOT NULL REFERENCES actions,
        digest TEXT NOT NULL REFERENCES photos (digest),
        shares TEXT NOT NULL,
        PRIMARY KEY (action_id, digest)
    );
    CREATE TABLE class_edits (
        action_id INTEGER NOT NULL REFERENCES actions,
        kind TEXT NOT NULL,
        class_id INTEGER NOT NULL,
        other_id INTEGER,
        description TEXT
    );
    CREATE TABLE refits (
        id INTEGER PRIMARY KEY,
        fit_id INTEGER NOT NULL REFERENCES fits,
        last_action INTEGER NOT NULL,
        photos_fingerprint TEXT NOT NULL,
        arrays BLOB NOT NULL
    );
    ALTER TABLE files ADD COLUMN frames TEXT;
    ALTER TABLE files ADD COLUMN frame INTEGER;
    CREATE TABLE weighings (fit_id INTEGER PRIMARY KEY REFERENCES fits, inputs TEXT NOT NULL);
    CREATE TABLE influences (
        digest TEXT PRIMARY KEY REFERENCES photos (digest),
        fit_id INTEGER NOT NULL REFERENCES fits,
        by_looks TEXT NOT NULL,
        changed_from INTEGER,
        changed_by TEXT NOT NULL,
        burst INTEGER,
        decisive TEXT NOT NULL
    );
    CREATE TABLE spot_checks (
        id INTEGER PRIMARY KEY,
        made_at TEXT NOT NULL,
        fit_id INTEGER NOT NULL REFERENCES fits,
        learnt_to INTEGER NOT NULL,
        after_action INTEGER NOT NULL,
        population INTEGER NOT NULL,
        digests TEXT NOT NULL,
        arrays BLOB NOT NULL
    );
    CREATE TABLE splits (
        seed INTEGER NOT NULL,
        test_share REAL NOT NULL,
        digest TEXT NOT NULL REFERENCES photos (digest),
        side TEXT NOT NULL,
        PRIMARY KEY (seed, test_share, digest)
    ) WITHOUT ROWID;
    CREATE TABLE exported_files (checksum TEXT PRIMARY KEY)
    """,
    # Each photo becomes its whole frame, under the same digest, so all that was said of it holds.
    # Files whose twin was unchecked, or whose time or zone was missed, are due to be read again.
    """
    ALTER TABLE photos RENAME TO subjects;
    ALTER TABLE files ADD COLUMN serial TEXT;
    ALTER TABLE files ADD COLUMN sequence INTEGER;
    ALTER TABLE files ADD COLUMN uncorrected TEXT;
    UPDATE files SET mtime_ns = 0 WHERE twin_of IS NOT NULL OR frames IS NOT NULL
        OR lower(substr(path, -4)) IN ('.cr3', '.orf', '.rw2', '.rwl', '.mrw');
    CREATE TABLE searches (
        photo TEXT PRIMARY KEY REFERENCES subjects (digest),
        inputs TEXT NOT NULL,
        outcome TEXT NOT NULL,
        chance REAL NOT NULL
    );
    CREATE TABLE boxes (
        digest TEXT PRIMARY KEY REFERENCES subjects (digest),
        photo TEXT NOT NULL REFERENCES subjects (digest),
        frame INTEGER,
        x REAL NOT NULL,
        y REAL NOT NULL,
        width REAL NOT NULL,
        height REAL NOT NULL,
        found_by TEXT NOT NULL,
        score REAL NOT NULL,
        category TEXT,
        drawn_in INTEGER REFERENCES actions
    );
    CREATE INDEX boxes_by_photo ON boxes (photo);
    CREATE INDEX drawn_boxes ON boxes (drawn_in);
    ALTER TABLE influences ADD COLUMN track INTEGER;
    UPDATE influences SET track = burst;
    UPDATE fits SET settings = json_set(settings, '$.subjects', 'whole')
    """,
)


def migrate(connection: sqlite3.Connection, path: Path) -> None:
    """Apply the missing steps in one transaction, after a backup. A newer format is refused."""
    version = _version(connection)
    if version > len(MIGRATIONS):
        raise FinenameError(
            f"The run in {path.parent} has format {version}, and this finename reads up to "
            f"{len(MIGRATIONS)}: upgrade finename."
        )
    if version == len(MIGRATIONS):
        return
    if version:
        with closing(sqlite3.connect(path.with_suffix(f".format-{version}.backup"))) as backup:
            connection.backup(backup)
    _apply_missing_steps(connection)


def is_outdated(connection: sqlite3.Connection) -> bool:
    return _version(connection) < len(MIGRATIONS)


def migrated_copy(connection: sqlite3.Connection) -> sqlite3.Connection:
    """The database in memory and up to date, in place of `connection`, which is closed."""
    copy = sqlite3.connect(":memory:")
    with closing(connection):
        connection.backup(copy)
    _apply_missing_steps(copy)
    return copy


def _apply_missing_steps(connection: sqlite3.Connection) -> None:
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        # Read again, since another process may have migrated while this one waited.
        for step in MIGRATIONS[_version(connection) :]:
            for statement in step.split(";"):
                connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")


def _version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])
