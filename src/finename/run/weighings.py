"""What sequences and context have done to the labels of the latest fit."""

import json
import sqlite3
from collections.abc import Mapping
from typing import NamedTuple

from finename.run.fits import StoredLabel, stored_label

_OF_LATEST_FIT = "fit_id = (SELECT max(id) FROM fits)"


class Influence(NamedTuple):
    """On the label of one subject."""

    # As the fit gave it, from the photo's own pixels.
    by_looks: StoredLabel
    # The class that it would have had, were it not for the facts in `changed_by`.
    changed_from: int | None = None
    changed_by: str = ""
    burst: int | None = None
    # The most decisive first: the digests of subjects in the burst, or milliseconds in the video.
    decisive: tuple[str | int, ...] = ()
    # The same for the subjects that share one label.
    track: int | None = None


class Weighings:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def inputs(self) -> str:
        """A digest of all that was weighed. Empty where the labels rest on pixels alone."""
        query = f"SELECT inputs FROM weighings WHERE {_OF_LATEST_FIT}"
        row = self._connection.execute(query).fetchone()
        return "" if row is None else str(row[0])

    def influences(self) -> dict[str, Influence]:
        """By digest, for the photos that are in a sequence or whose class has changed."""
        rows = self._connection.execute(
            "SELECT digest, by_looks, changed_from, changed_by, burst, decisive, track "
            f"FROM influences WHERE {_OF_LATEST_FIT} AND (changed_by != '' OR decisive != '[]')"
        )
        return {
            digest: Influence(
                stored_label(*json.loads(looks)), old, by, burst, (*json.loads(top),), track
            )
            for digest, looks, old, by, burst, top, track in rows
        }

    def by_looks(self, labels: Mapping[str, StoredLabel]) -> dict[str, StoredLabel]:
        """The latest fit's `labels`, as they were before any weighing."""
        query = f"SELECT digest, by_looks FROM influences WHERE {_OF_LATEST_FIT}"
        rows = self._connection.execute(query)
        return {**labels, **{digest: stored_label(*json.loads(looks)) for digest, looks in rows}}

    def publish(
        self,
        inputs: str,
        classifier: bytes,
        labels: Mapping[str, StoredLabel],
        influences: Mapping[str, Influence],
    ) -> None:
        """A new fit, in one transaction: the latest one, with `labels` in place of those it has."""
        with self._connection as database:
            old = database.execute("SELECT max(id) FROM fits").fetchone()[0]
            new = database.execute(
                "INSERT INTO fits SELECT NULL, made_at, settings, inputs, photos_fingerprint, "
                "lmm_calls, failed_calls, ? FROM fits WHERE id = ?",
                (classifier, old),
            ).lastrowid
            database.execute("UPDATE fits SET classifier = NULL WHERE id = ?", (old,))
            database.execute("UPDATE labels SET fit_id = ? WHERE fit_id = ?", (new, old))
            database.executemany(
                "REPLACE INTO labels VALUES (?, ?, ?, ?, ?, ?, ?)",
                (
                    (digest, new, *label[:4], json.dumps(label.runners_up))
                    for digest, label in labels.items()
                ),
            )
            database.execute("DELETE FROM influences")
            database.execute("INSERT INTO weighings VALUES (?, ?)", (new, inputs))
            database.executemany(
                "INSERT INTO influences VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                (
                    (digest, new, json.dumps(looks), *changes, json.dumps(decisive), track)
                    for digest, (looks, *changes, decisive, track) in influences.items()
                ),
            )
