"""The photos that may show a person, which a survey must not pass on."""

import numpy as np

from finename.arrays import Mask
from finename.export.split import burst_groups
from finename.export.taxa import is_person
from finename.labelling.opened import OpenRun
from finename.labelling.standing import Standing
from finename.run.classes import PERSON

# Withholding an animal costs less than publishing a person.
_LEAST_CHANCE = 0.1


def is_private(opened: OpenRun, standing: Standing) -> Mask:
    """By row. A person is easily missed in one frame, so the whole burst is private."""
    verdicts, book = standing.verdicts, standing.classes
    is_people = np.isin(verdicts.classes, [c.id for c in book.living.values() if is_person(c)])
    is_rival = (is_people & (verdicts.confidence >= _LEAST_CHANCE)).any(axis=1)
    was_found = np.array([each.category == PERSON for each in standing.subjects])
    is_settled = standing.is_reviewed & ~verdicts.unknown
    groups = burst_groups(opened.photos)
    return np.isin(groups, groups[is_people[:, 0] | is_rival | (was_found & ~is_settled)])
