"""How the names that a model gave compare with the true ones."""

from collections.abc import Mapping, Sequence

import numpy as np

from finename.arrays import Floats, Mask
from finename.models.sentences import name_vectors
from finename.naming.candidate import Candidate
from finename.naming.lexicon.index import NameIndex
from finename.progress import Progress
from finename.run.class_book import class_key
from finename.run.classes import PhotoClass


def same_names(
    classes: Sequence[PhotoClass],
    true_names: Sequence[str],
    true_aliases: Mapping[str, Sequence[str]] | None = None,
) -> Mask:
    """(classes, true names): where any name of the one is a name of the other.

    Case, spacing, accents and plurals make no difference, and a typo does. A class that has a true
    name to the letter means that one alone.
    """
    index = NameIndex([Candidate(c.name, c.scientific_name, c.aliases, c.lineage) for c in classes])
    same = np.zeros((len(classes), len(true_names)), dtype=bool)
    for true, name in enumerate(true_names):
        for spelling in (name, *(true_aliases or {}).get(name, ())):
            same[index.find(spelling), true] = True
    places = {class_key(name): true for true, name in enumerate(true_names)}
    for found, each in enumerate(classes):
        if class_key(each.name) in places:
            same[found] = np.arange(len(true_names)) == places[class_key(each.name)]
    return same


def name_cosines(found: Sequence[str], true: Sequence[str], progress: Progress) -> Floats:
    """For each pair of names, how near they are in meaning. The mean over photos is sACC."""
    pairs = list(zip(found, true, strict=True))
    # The model reads no letter case, so it is not needed for names that differ only in that.
    unlike = sorted({pair for pair in pairs if pair[0].lower() != pair[1].lower()})
    cosines = {}
    if unlike:
        names = sorted({name for pair in unlike for name in pair})
        vectors = dict(zip(names, name_vectors(names, progress), strict=True))
        cosines = {(one, other): vectors[one] @ vectors[other] for one, other in unlike}
    return np.array([cosines.get(pair, 1.0) for pair in pairs])
