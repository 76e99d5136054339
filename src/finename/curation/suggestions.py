"""Corrections to offer a person: more of the last fix, a whole class's name, or a split."""

import numpy as np

from finename.arrays import Floats, Ints, unit
from finename.curation.queue import likeness_in, shows_a_subject
from finename.errors import FinenameError
from finename.labelling.labels.current import CurrentLabels
from finename.methods.learning import asking
from finename.naming.candidate import PLAIN
from finename.run.subjects import DRAWN

_LEAST_LEAD = -0.1
_LEAST_RENAMED = 3
_MOST_COMPARED = 60
# A split's direction is found on this many photos, since a class may hold most of a large run.
_SAMPLE = 600


def look_alikes(current: CurrentLabels, vectors: Floats, rows: Ints, most: int) -> Ints:
    """Unreviewed subjects that may need the fix that `rows` have just had, the likeliest first."""
    shown = shows_a_subject(current)
    rows = _found_by_machine(current, rows[shown[rows]])
    if not len(rows):
        return np.zeros(0, dtype=int)
    likeness, old = likeness_in(current, vectors), current.machine.classes[rows, 0]
    found: list[Ints] = [np.zeros(0, dtype=int)]
    leads: list[Floats] = [np.zeros(0)]
    for class_id in np.unique(old[old != current.class_ids[rows]]):
        others = np.flatnonzero((current.class_ids == class_id) & shown & ~current.is_reviewed)
        fixed = likeness.looks(vectors[rows[old == class_id]])
        lead = asking.follow_fix(likeness.looks(vectors[others]), fixed)
        found.append(others[lead > _LEAST_LEAD])
        leads.append(lead[lead > _LEAST_LEAD])
    return np.concatenate(found)[np.argsort(-np.concatenate(leads), kind="stable")][:most]


def misnamed_class(current: CurrentLabels, vectors: Floats, rows: Ints) -> int | None:
    """The class that `rows` have just left, if all of it is likely of the kind that they are."""
    shown = shows_a_subject(current)
    rows = _found_by_machine(current, rows[shown[rows]])
    old, new = set(current.machine.classes[rows, 0].tolist()), set(current.class_ids[rows])
    if len(old) != 1 or len(new) != 1 or old == new:
        return None
    class_id, members = old.pop(), np.flatnonzero(shown)
    members = members[current.class_ids[members] == class_id]
    is_plain = current.classes[class_id].source == PLAIN or current.is_nothing[rows].any()
    if is_plain or len(members) < _LEAST_RENAMED or current.is_reviewed[members].any():
        return None
    likeness = likeness_in(current, vectors)
    looks, fixed = (likeness.looks(vectors[each[:_MOST_COMPARED]]) for each in (members, rows))
    sure = float(current.machine.confidence[rows, 0].max())
    return class_id if asking.speaks_for_all(looks, fixed, sure) else None


def halves(vectors: Floats, rows: Ints) -> tuple[Ints, Ints]:
    """`rows`, cut across the direction in which they differ most.

    The larger half comes first, and each starts with its clearest photos. Neither is empty.
    """
    if len(rows) < 2:
        raise FinenameError("A class needs two photos or subjects to be split.")
    sample = vectors[rows[:: 1 + (len(rows) - 1) // _SAMPLE]]
    centre = sample.mean(axis=0)
    # At unit length, one stray photo cannot become a half by itself.
    spread = unit(sample - centre)
    direction = np.linalg.eigh(spread @ spread.T).eigenvectors[:, -1] @ spread
    places = (vectors @ direction)[rows] - centre @ direction
    in_order = rows[np.argsort(places, kind="stable")]
    cut = int(np.clip(np.count_nonzero(places < 0), 1, len(rows) - 1))
    low, high = in_order[:cut], in_order[cut:][::-1]
    return (low, high) if len(low) >= len(high) else (high, low)


def _found_by_machine(current: CurrentLabels, rows: Ints) -> Ints:
    """It had no label for a drawn box, so an answer about one corrects nothing."""
    return np.array([row for row in rows if current.subjects[row].found_by != DRAWN], dtype=int)
