"""The traits that separate a run's confused pairs, as ways to slice its photos."""

from collections import defaultdict
from heapq import nlargest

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

# Past the plain classes, such as scenery, which may outrank a far runner-up and have no photos.
_DEPTH = 20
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
    for pair in _confused_pairs(opened, standing):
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


def _confused_pairs(opened: OpenRun, standing: Standing) -> list[tuple[int, int]]:
    """By how much confidence their photos give to each other's class."""
    ranking, doubt = opened.ranking(standing, _DEPTH), defaultdict[tuple[int, int], float](float)
    for classes, shares in zip(ranking.classes.tolist(), ranking.confidence.tolist(), strict=True):
        for other, share in zip(classes[1:], shares[1:], strict=True):
            if other in standing.counts:
                doubt[min(classes[0], other), max(classes[0], other)] += share
                break
    return nlargest(_MOST_PAIRS, doubt, key=doubt.__getitem__)
