"""The traits that separate a run's confused pairs, as ways to slice its photos."""

from collections import Counter

import numpy as np

from finename.audit.audited import SliceColumn
from finename.evidence.traits.pairs import TraitFinder
from finename.evidence.traits.table import TraitTable
from finename.labelling.opened import OpenRun
from finename.labelling.standing import Standing
from finename.methods.evidence import blocks
from finename.paths import typed_path

# In place of a table's path.
BUILT_IN = "built-in"

_MOST_PAIRS = 40
_MOST_COLUMNS = 12
# Enough of a class's photos to tell what sort of thing it is.
_SUBJECT_PHOTOS = 20
# By a photo's mark: 0, 1 and -1.
_VALUES = np.array(["", "shown", "not shown"])


def trait_columns(opened: OpenRun, traits: str) -> list[SliceColumn]:
    """A trait divides all the photos of its sort of subject. No true label has a part in it."""
    table = None if traits == BUILT_IN else TraitTable(typed_path(traits))
    finder, standing = TraitFinder(opened.photos, table, opened.progress), opened.standing()
    vectors, class_ids = opened.photos.vectors, standing.class_ids
    subjects = {
        each: finder.wording.subject_of(
            vectors[np.flatnonzero(class_ids == each)[:_SUBJECT_PHOTOS]]
        )
        for each in standing.counts
    }
    columns: dict[str, SliceColumn] = {}
    for pair in _confused_pairs(standing):
        found = finder.of_pair(standing, *pair)
        if found is None or (table and found.is_built_in):
            continue
        checked = found.checked
        kin = [*pair, *(each for each, subject in subjects.items() if subject == found.subject)]
        for place in (*checked.best(1)[:1], *checked.best(-1)[:1]):
            name = f"{checked.traits[place].text} ({found.subject})"
            if name not in columns and len(columns) < _MOST_COLUMNS:
                marks = [checked.shown(vectors[rows])[:, place] for rows in blocks(*vectors.shape)]
                values = _VALUES[np.concatenate(marks) * np.isin(class_ids, kin)]
                columns[name] = SliceColumn(name, values.tolist())
    if not columns:
        opened.progress.note("No trait separates a confused pair, so none divides the photos.")
    return list(columns.values())


def _confused_pairs(standing: Standing) -> list[tuple[int, int]]:
    """By how much confidence their photos give to each other's class."""
    classes, confidence = standing.machine.classes, standing.machine.confidence
    doubt: Counter[tuple[int, int]] = Counter()
    for (own, other), share in zip(classes[:, :2].tolist(), confidence[:, 1], strict=True):
        if other in standing.counts:
            doubt[min(own, other), max(own, other)] += share
    return [pair for pair, _ in doubt.most_common(_MOST_PAIRS)]
