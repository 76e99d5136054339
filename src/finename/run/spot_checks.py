"""The random samples that were drawn for a person to check, with the labels as they were then."""

import json
import sqlite3
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import safetensors.numpy

from finename.arrays import Floats, Ints

_ARRAYS = ("ranked", "probabilities", "class_ids", "labels", "boxes")


class Draw(NamedTuple):
    made_at: str
    fit_id: int
    # The last action that the fit had learnt from, or 0 for none.
    learnt_to: int
    # Only answers that came after this action belong to the draw.
    after_action: int
    # The number of photos that it was drawn from.
    population: int
    # In the random order in which they are to be shown.
    digests: Sequence[str]
    # (photos, depth): the machine's class ids, the best first. Unused places hold -1.
    ranked: Ints
    probabilities: Floats
    # Every class that the machine had.
    class_ids: Ints
    # The labels as they stood, with people's corrections. Up to format 2 they were not kept.
    labels: Ints | None = None
    # Only in a draw of whole frames, which go by their main subjects: the boxes that each has.
    boxes: Ints | None = None

    @property
    def on_sheet(self) -> Ints:
        """The labels to which a sheet of this draw says yes."""
        return self.ranked[:, 0] if self.labels is None else self.labels


class SpotChecks:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def add(self, draw: Draw) -> None:
        held = {name: getattr(draw, name) for name in _ARRAYS}
        arrays = {name: np.ascontiguousarray(a) for name, a in held.items() if a is not None}
        with self._connection as database:
            database.execute(
                "INSERT INTO spot_checks VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
                (*draw[:5], json.dumps(draw.digests), safetensors.numpy.save(arrays)),
            )

    def all(self) -> list[Draw]:
        """The oldest first."""
        draws = []
        for row in self._connection.execute("SELECT * FROM spot_checks ORDER BY id").fetchall():
            arrays = safetensors.numpy.load(row[7])
            draws.append(Draw._make((*row[1:6], json.loads(row[6]), *map(arrays.get, _ARRAYS))))
        return draws

    def is_refitted(self, draw: Draw) -> bool:
        """Whether a fit or a refit has followed it."""
        now = self._connection.execute(
            "SELECT id, (SELECT coalesce(max(last_action), 0) FROM refits WHERE fit_id = fits.id) "
            "FROM fits ORDER BY id DESC"
        ).fetchone()
        return tuple(now) != (draw.fit_id, draw.learnt_to)
