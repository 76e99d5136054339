"""A refit: the lesson that answers taught, and the labels under it. It never alters its fit."""

import sqlite3
from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import numpy as np
import safetensors.numpy

from finename.arrays import Ints
from finename.methods.learning.format2_lesson import Format2Lesson
from finename.methods.learning.teaching import Lesson
from finename.methods.verdicts import Verdicts
from finename.run.examples import Examples


class Taught(NamedTuple):
    """A lesson, tied to the classes of a run."""

    # The id of each of the lesson's classes.
    class_ids: Ints
    lesson: Lesson | Format2Lesson
    # Some of the answered subjects, for a later run to start from.
    answered: Examples = Examples()

    def arrays(self, name_of_ids: str) -> dict[str, Any]:
        return (
            self.lesson.arrays() | self.answered.arrays("answered") | {name_of_ids: self.class_ids}
        )

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any], name_of_ids: str) -> Self:
        lesson, answered = Lesson.from_arrays(arrays), Examples.from_arrays(arrays, "answered")
        return cls(arrays[name_of_ids], lesson, answered)


class Refit(NamedTuple):
    fit_id: int
    # The number of the last action that it knows.
    last_action: int
    photos_fingerprint: str
    taught: Taught
    # A row for each subject, with classes by id.
    verdicts: Verdicts


class Refits:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def latest_id(self) -> int | None:
        """Of the refit on top of the latest fit, if that has any."""
        row = self._connection.execute(
            "SELECT max(id) FROM refits WHERE fit_id = (SELECT max(id) FROM fits)"
        ).fetchone()
        return row[0] and int(row[0])

    def latest(self) -> Refit | None:
        row = self._connection.execute(
            "SELECT fit_id, last_action, photos_fingerprint, arrays FROM refits "
            "WHERE fit_id = (SELECT max(id) FROM fits)"
        ).fetchone()
        if row is None:
            return None
        arrays = safetensors.numpy.load(row[3])
        verdicts = Verdicts(*map(arrays.pop, ("classes", "confidence", "unknown")))
        return Refit(row[0], row[1], row[2], Taught.from_arrays(arrays, "ids"), verdicts)

    def publish(self, refit: Refit) -> None:
        """As one short write, which keeps no answer waiting."""
        arrays = refit.taught.arrays("ids") | vars(refit.verdicts)
        stored = safetensors.numpy.save({k: np.ascontiguousarray(v) for k, v in arrays.items()})
        with self._connection as database:
            added = database.execute(
                "INSERT INTO refits VALUES (NULL, ?, ?, ?, ?)", (*refit[:3], stored)
            )
            database.execute("DELETE FROM refits WHERE id < ?", (added.lastrowid,))
