"""The fits of a run. Each is published whole, in one transaction, or not at all."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, astuple, dataclass
from datetime import UTC, datetime
from functools import lru_cache
from sys import intern
from typing import Any, NamedTuple

from finename.naming.parsing import Naming
from finename.run.classes import PhotoClass, class_from_json


@dataclass(frozen=True)
class FitRecord:
    settings: dict[str, Any]
    # A digest of all that shaped the fit but its photos, and one of those.
    inputs: str
    photos_fingerprint: str
    lmm_calls: int
    # Those of the calls that are worth making again.
    failed_calls: int


class StoredLabel(NamedTuple):
    class_id: int
    confidence: float
    status: str
    safe_name: str
    # (class id, confidence), best first.
    runners_up: list[tuple[int, float]]


def stored_label(
    class_id: int, confidence: float, status: str, safe_name: str, runners_up: Iterable[Any]
) -> StoredLabel:
    """From JSON's values. Equal parts are shared, which saves a million labels half a gigabyte."""
    pairs = [_pair(*each) for each in runners_up]
    return StoredLabel(class_id, confidence, intern(status), intern(safe_name), pairs)


@lru_cache(100_000)
def _pair(class_id: int, confidence: float) -> tuple[int, float]:
    return class_id, confidence


class Fits:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def latest(self) -> FitRecord | None:
        row = self._connection.execute(
            "SELECT settings, inputs, photos_fingerprint, lmm_calls, failed_calls FROM fits "
            "ORDER BY id DESC"
        ).fetchone()
        return None if row is None else FitRecord(json.loads(row[0]), *row[1:])

    def latest_id(self) -> int:
        """0 where there is none."""
        return int(self._connection.execute("SELECT coalesce(max(id), 0) FROM fits").fetchone()[0])

    def classifier(self) -> bytes | None:
        row = self._connection.execute("SELECT classifier FROM fits ORDER BY id DESC").fetchone()
        return None if row is None else bytes(row[0])

    def classes(self) -> dict[int, PhotoClass]:
        """Every class that any fit has had, or any person has added."""
        rows = self._connection.execute("SELECT id, description FROM classes ORDER BY id")
        return {row[0]: class_from_json(json.loads(row[1])) for row in rows}

    def labels(self) -> dict[str, StoredLabel]:
        """Those of the latest fit, by the subject's digest."""
        rows = self._connection.execute(
            "SELECT digest, class_id, confidence, status, safe_name, runners_up FROM labels "
            "WHERE fit_id = (SELECT max(id) FROM fits)"
        )
        return {
            digest: stored_label(class_id, confidence, status, safe_name, json.loads(others))
            for digest, class_id, confidence, status, safe_name, others in rows
        }

    def last_class_ids(self) -> dict[str, int]:
        """For every photo that any fit has labelled, even one that has since gone missing."""
        return dict(self._connection.execute("SELECT digest, class_id FROM labels"))

    def namings(self) -> dict[str, Naming]:
        rows = self._connection.execute("SELECT digest, names, scientific_name, reply FROM namings")
        return {row[0]: Naming(tuple(json.loads(row[1])), row[2], row[3]) for row in rows}

    def describe(self, classes: Iterable[PhotoClass]) -> None:
        """Ahead of a fit, for classes that answers must refer to."""
        with self._connection:
            self._describe(classes)

    def keep_settings(self, settings: dict[str, Any]) -> None:
        """For a change that leaves the fit as it is, such as a list that has moved."""
        with self._connection:
            self._connection.execute(
                "UPDATE fits SET settings = ? WHERE id = (SELECT max(id) FROM fits)",
                (json.dumps(settings),),
            )

    def publish(
        self,
        fit: FitRecord,
        classifier: bytes,
        classes: Iterable[PhotoClass],
        labels: Iterable[tuple[str, StoredLabel]],
        namings: Mapping[str, Naming],
        along: Callable[[], None] = lambda: None,
    ) -> None:
        """`along` stores, in the same transaction, what the labels need to be there first."""
        made_at = datetime.now(UTC).isoformat(timespec="seconds")
        row = (made_at, json.dumps(fit.settings), *astuple(fit)[1:], classifier)
        with self._connection as database:
            along()
            database.execute("UPDATE fits SET classifier = NULL")
            added = database.execute("INSERT INTO fits VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", row)
            database.execute("DELETE FROM namings")
            self._describe(classes)
            database.executemany(
                "INSERT OR REPLACE INTO labels VALUES (?, ?, ?, ?, ?, ?, ?)",
                (
                    (digest, added.lastrowid, *label[:4], json.dumps(label.runners_up))
                    for digest, label in labels
                ),
            )
            database.executemany(
                "INSERT INTO namings VALUES (?, ?, ?, ?)",
                (
                    (digest, json.dumps(said.names), said.scientific_name, _storable(said.reply))
                    for digest, said in namings.items()
                ),
            )

    def _describe(self, classes: Iterable[PhotoClass]) -> None:
        self._connection.executemany(
            "INSERT OR REPLACE INTO classes VALUES (?, ?)",
            ((each.id, json.dumps(asdict(each))) for each in classes),
        )


def _storable(text: str) -> str:
    return text.encode("utf-8", "replace").decode("utf-8")
