"""Keep the photos of one lesion or observation on one side of a split."""

import hashlib
from collections.abc import Sequence

from finename.datasets.labelled import LabelledPhoto
from finename.datasets.notes import left_out

_TEST_EVERY = 5


def split_of(group: str) -> str:
    """Puts a fifth of all groups in "test": the same ones on any machine, and in any subset."""
    number = int.from_bytes(hashlib.sha256(group.encode()).digest())
    return "train" if number % _TEST_EVERY else "test"


def apart_from(
    test: Sequence[LabelledPhoto], train: Sequence[LabelledPhoto]
) -> tuple[list[LabelledPhoto], list[str]]:
    """The photos of `train` that share no group with `test`, and a note on the others."""
    tested = {photo.group for photo in test if photo.group}
    leaks = [photo.file for photo in train if photo.group in tested]
    notes = left_out("training photos of the same lesion or observation as a test photo", leaks)
    return [photo for photo in train if photo.group not in tested], notes
