"""Runs and classifiers from other versions of finename, and damaged ones."""

import json
import sqlite3
from contextlib import closing

import numpy as np
import pytest
import safetensors.numpy
from as_a_user import command, contents

import finename
from finename.photos.scan import RUN_MARKER
from finename.run import schema

FORMAT = len(schema.MIGRATIONS)


def query(database, statement):
    with closing(sqlite3.connect(database)) as connection:
        return connection.execute(statement).fetchall()


def dump(database):
    with closing(sqlite3.connect(database)) as connection:
        return list(connection.iterdump())


@pytest.fixture
def upgrade(monkeypatch):
    """Plays a later finename, whose format takes one more step."""
    return lambda step: monkeypatch.setattr(schema, "MIGRATIONS", (*schema.MIGRATIONS, step))


def test_a_newer_run_is_refused_and_left_alone(samples, finished_run, tmp_path):
    query(finished_run / RUN_MARKER, f"PRAGMA user_version = {FORMAT + 1}")
    before = contents(finished_run)

    assert "upgrade" in command("discover", samples, "--out", finished_run).refusal()
    assert (
        "upgrade" in command("predict", finished_run, samples, "--output", tmp_path / "a").refusal()
    )
    assert contents(finished_run) == before


def test_an_older_run_is_backed_up_and_then_migrated(samples, sample_run, finished_run, upgrade):
    database = finished_run / RUN_MARKER
    before = dump(database)
    upgrade("ALTER TABLE subjects ADD COLUMN stars INTEGER")

    assert finename.discover(samples, finished_run).labels == sample_run.labels

    assert query(database, "PRAGMA user_version") == [(FORMAT + 1,)]
    assert query(database, "SELECT DISTINCT stars FROM subjects") == [(None,)]
    (backup,) = finished_run.glob("*.backup")
    assert query(backup, "PRAGMA user_version") == [(FORMAT,)]
    assert dump(backup) == before


def test_a_migration_that_fails_halfway_changes_nothing(samples, finished_run, upgrade):
    before = dump(finished_run / RUN_MARKER)
    upgrade("DROP TABLE labels; DROP TABLE no_such_table")

    command("discover", samples, "--out", finished_run).refusal()

    assert dump(finished_run / RUN_MARKER) == before
    assert query(finished_run / RUN_MARKER, "PRAGMA user_version") == [(FORMAT,)]


def test_a_dry_run_migrates_nothing(samples, finished_run, upgrade):
    before = contents(finished_run)
    upgrade("ALTER TABLE subjects ADD COLUMN stars INTEGER")

    outcome = command("discover", samples, "--out", finished_run, "--dry-run").succeeded()

    assert "of which 0 must be read" in outcome.out
    assert contents(finished_run) == before


def test_predict_migrates_nothing(samples, finished_run, upgrade):
    before, expected = contents(finished_run), finename.predict(finished_run, samples)
    upgrade("ALTER TABLE subjects ADD COLUMN stars INTEGER")

    assert finename.predict(finished_run, samples) == expected
    assert contents(finished_run) == before


def test_a_damaged_run_is_reported_and_left_alone(samples, finished_run):
    (finished_run / RUN_MARKER).write_bytes(b"damaged" * 1000)
    before = contents(finished_run)

    refusal = command("discover", samples, "--out", finished_run).refusal()

    assert "database of the run is damaged" in refusal
    assert contents(finished_run) == before


def test_a_newer_classifier_is_refused(samples, finished_run):
    file = finished_run / "classifier.safetensors"
    arrays = safetensors.numpy.load(file.read_bytes())
    manifest = json.loads(arrays["manifest"].tobytes())
    manifest["format"] += 1
    arrays["manifest"] = np.frombuffer(json.dumps(manifest).encode(), np.uint8)
    file.write_bytes(safetensors.numpy.save(arrays))

    with pytest.raises(finename.FinenameError, match="upgrade finename"):
        finename.predict(file, samples)


@pytest.mark.parametrize("share", [0, 0.5])
def test_a_classifier_that_was_cut_short_is_refused(samples, finished_run, share):
    file = finished_run / "classifier.safetensors"
    file.write_bytes(file.read_bytes()[: int(share * file.stat().st_size)])

    with pytest.raises(finename.FinenameError, match="damaged"):
        finename.predict(file, samples)
