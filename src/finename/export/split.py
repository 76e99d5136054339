"""Each photo's side of a run's train and test split."""

import numpy as np

from finename.arrays import Ints
from finename.context.bursts import ALONE, burst_numbers
from finename.errors import FinenameError
from finename.export.destination import can_remember
from finename.labelling.opened import OpenRun
from finename.labelling.run_photos import RunPhotos
from finename.labelling.standing import Standing
from finename.methods.duplicates import duplicate_groups, joined
from finename.methods.train_test import deal
from finename.run.subjects import first_rows


def split_sides(opened: OpenRun, standing: Standing, test_share: float, seed: int) -> list[str]:
    """By row. No rule alone could keep a photo in place, as a new one can join two groups."""
    photos, exports = opened.photos, opened.run.exports
    # A side is a photo's, so it outlasts a new search for subjects.
    known, digests = exports.sides(seed, test_share), [r.digest or "" for r in photos.records]
    if not all(digest in known for digest in digests):
        if not can_remember(opened.run.folder):
            raise FinenameError(
                f"{opened.run.folder} is read-only, and a run must store its split."
            )
        with opened.progress.task("Looking for bursts and duplicates", None):
            duplicates = duplicate_groups(photos.vectors)
        firsts = np.unique(duplicates, return_index=True)[1][duplicates]
        groups = joined(burst_groups(photos), np.arange(len(photos)), firsts)
        before = [known.get(digest) for digest in digests]
        sides = deal(groups, standing.class_ids, before, test_share, seed)
        exports.add_sides(seed, test_share, dict(zip(digests, sides, strict=True)))
        known = exports.sides(seed, test_share)  # Another export may have stored its own first.
    return [known[digest] for digest in digests]


def burst_groups(photos: RunPhotos) -> Ints:
    """By row, a number that only a photo or burst shares. Any of its files may hold its time."""
    files, mains = [file for file in photos.files if file.digest], first_rows(photos.subjects)
    bursts = burst_numbers(files, longest_seconds=np.inf)
    rows = np.array([mains[file.digest or ""] for file in files])[bursts != ALONE]
    firsts, places = np.unique(bursts[bursts != ALONE], return_index=True, return_inverse=True)[1:]
    return joined(
        np.array([mains[each.digest or ""] for each in photos.records]), rows, rows[firsts[places]]
    )
