"""What a refit did to the labels that nobody has answered for."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Self

import numpy as np

from finename.labelling.standing import Standing


@dataclass(frozen=True)
class Moves:
    # The refit was the first to know of the actions after `since`, up to and with `until`.
    since: int
    until: int
    # By the ids of the class that they left and of the one that they joined, the most first.
    digests: dict[tuple[int, int], list[str]]
    # The classes that it left without a photo.
    emptied: list[int]

    @classmethod
    def between(cls, before: Standing, after: Standing, since: int, until: int) -> Self:
        # A merge that was made during the refit moves nothing.
        old, new = after.classes.resolve_all(before.class_ids), after.class_ids
        moved = defaultdict(list)
        is_open = ~before.is_reviewed & ~after.is_reviewed
        for row in np.flatnonzero(is_open & (old != new)).tolist():
            moved[int(old[row]), int(new[row])].append(after.subjects[row].digest)
        digests = dict(sorted(moved.items(), key=lambda each: -len(each[1])))
        emptied = {left for left, _ in digests} - after.counts.keys()
        return cls(since, until, digests, sorted(emptied))
