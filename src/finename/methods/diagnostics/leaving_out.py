"""Takes one photo out of a fitted classifier."""

from dataclasses import replace

import numpy as np

from finename.arrays import Floats
from finename.methods.discovery.plain import GatedClassifier
from finename.methods.learning.teaching import TaughtClassifier
from finename.methods.verdicts import Model


def without_photo(model: Model, photo: Floats, place: int) -> Model:
    """`photo` was fitted in the class at `place`, which would else win on its likeness to itself.

    A classifier that keeps no sum of each class's photos comes back as it is.
    """
    if isinstance(model, TaughtClassifier):
        return replace(model, first=without_photo(model.first, photo, place))
    if not isinstance(model, GatedClassifier) or not model.kinds or place < model.gate.class_count:
        return model
    kinds, place = model.kinds, place - model.gate.class_count
    experts, number = list(kinds.experts), int(kinds.expert_of[place])
    expert, own = experts[number], np.count_nonzero(kinds.expert_of[:place] == number)
    counts, sums = expert.field.counts.copy(), expert.field.sums.copy()
    counts[own] = max(counts[own] - 1, 0)
    sums[own] -= expert.space(photo[np.newaxis])[0]
    experts[number] = replace(expert, field=replace(expert.field, counts=counts, sums=sums))
    return replace(model, kinds=replace(kinds, experts=experts))
