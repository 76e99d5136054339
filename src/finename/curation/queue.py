"""Which questions are most worth a person's time."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

import numpy as np

from finename.arrays import Floats, Ints, unit
from finename.labelling.standing import Standing


@dataclass(frozen=True)
class Question:
    """Which class a `photo` has, whether two classes are the `same`, or a class's `name`."""

    kind: Literal["photo", "same", "name"]
    # The photo's row, the two class ids, or the one class id.
    about: tuple[int, ...]


def next_questions(
    standing: Standing, vectors: Floats, count: int, skipped: Collection[Question] = ()
) -> list[Question]:
    """The best first. They are about different classes, so that no answer spoils the next."""
    order = np.argsort(standing.machine.confidence[:, 0])
    questions = (Question("photo", (row,)) for row in order[~standing.is_reviewed[order]].tolist())
    return [question for question in questions if question not in skipped][:count]


def look_alikes(standing: Standing, vectors: Floats, rows: Ints, most: int) -> Ints:
    """Unreviewed photos that may need the fix that `rows` have just had, the likeliest first."""
    old = standing.machine.classes[rows, 0]
    others = np.flatnonzero(np.isin(standing.class_ids, old) & ~standing.is_reviewed)
    return others[np.argsort(-vectors[others] @ unit(vectors[rows].mean(axis=0)))][:most]
