"""A train and test split that keeps groups whole, and only ever grows."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from finename.arrays import Ints

TRAIN, TEST, SET_ASIDE = "train", "test", "set-aside"


def deal(
    groups: Ints, classes: Ints, sides: Sequence[str | None], test_share: float, seed: int
) -> list[str]:
    """A side for each photo. One that has a side in `sides` keeps it.

    A new photo follows its group. Where it has joined photos of both sides, either would leak, so
    it is set aside. New groups are dealt in a random order, to give each class its share.
    """
    class_of = classes.tolist()
    members = defaultdict(list)
    order = np.random.default_rng(seed).permutation(len(groups))
    for photo, group in zip(order.tolist(), groups[order].tolist(), strict=True):
        members[group].append(photo)
    dealt = [side or "" for side in sides]
    held = Counter(zip(class_of, dealt, strict=True))

    def give(photos: Sequence[int], side: str) -> None:
        for photo in photos:
            if not dealt[photo]:
                dealt[photo] = side
                held[class_of[photo], side] += 1

    new_groups = []
    for photos in members.values():
        if taken := {dealt[photo] for photo in photos} & {TRAIN, TEST}:
            give(photos, taken.pop() if len(taken) == 1 else SET_ASIDE)
        else:
            commonest = Counter(class_of[photo] for photo in photos).most_common(1)[0][0]
            new_groups.append((photos, commonest))

    sizes, waiting = Counter(class_of), Counter(own for _, own in new_groups)
    for photos, own in new_groups:
        waiting[own] -= 1
        to_test = held[own, TEST] + len(photos) / 2 <= test_share * sizes[own]
        if not waiting[own]:  # The last chance for the class to be on both sides.
            to_test = bool(held[own, TRAIN]) and (to_test or not held[own, TEST])
        give(photos, TEST if to_test else TRAIN)
    return dealt
