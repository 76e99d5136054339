"""What an LMM's replies say for each name."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array, lil_array

from finename.methods.evidence import Evidence, membership
from finename.methods.partition import Partition
from finename.naming.candidate import SAID
from finename.naming.vocabulary import Vocabulary

# By the photo's place in the sample: the positions of the names said of it, best first.
Said = Mapping[int, Sequence[int]]

# Log odds for a said name: on its photo, and as the name of that photo's class.
_ON_PHOTO, _FOR_CLASS = 2.0, 1.0
_NEIGHBOURS = 5
# The priors that a said name and its neighbours have at the least.
_SAID_PRIOR, _NEIGHBOUR_PRIOR = 0.5, -2.0


def on_photos(said: Said, shape: tuple[int, int]) -> csr_array:
    odds = lil_array(shape, dtype=np.float32)
    for photo, names in said.items():
        for rank, name in enumerate(names):
            odds[photo, name] = _ON_PHOTO / (1 + rank)
    return csr_array(odds)


def for_classes(
    said: Said, evidence: Evidence, found: Partition, least_fit: float | None
) -> Evidence:
    """Evidence for choosing names, in which a reply speaks for its photo's whole class.

    It has no part in forming the classes, where one wrong reply would merge two kinds.
    """
    votes: defaultdict[int, Counter[int]] = defaultdict(Counter)
    for photo, names in said.items():
        for rank, name in enumerate(names):
            votes[int(found.classes[photo])][name] += 1 if rank else 2
    pooled, offered = evidence.pooled(found.classes), evidence.names
    odds = lil_array((len(pooled), len(offered)), dtype=np.float32)
    for each, counts in votes.items():
        fits = offered.texts @ pooled.photos[each, : pooled.text_width]
        best = max((fits + offered.priors).max(), (least_fit or -np.inf) + 1)
        for name, half_votes in counts.items():
            # The encoder does not know every name. So where it has none of its own for a class, or
            # two replies agree, its doubts are set aside.
            overrules = half_votes >= (2 if found.unnamed[each] else 4)
            doubt = max(best - fits[name] - offered.priors[name], 0)
            odds[each, name] = _FOR_CLASS * half_votes / 2 + overrules * doubt
    return replace(evidence, said=csr_array(membership(found.classes) @ csr_array(odds)))


def favouring(vocabulary: Vocabulary, said: Said) -> Vocabulary:
    """A wrong reply is often a near miss, so a said name's neighbours are no longer rare either."""
    names = sorted({name for names in said.values() for name in names})
    priors = np.array([candidate.prior for candidate in vocabulary.candidates])
    likeness = vocabulary.vectors[names] @ vocabulary.vectors.T
    count = min(_NEIGHBOURS, len(vocabulary) - 1)
    near = np.argpartition(-likeness, count, axis=1)[:, : count + 1].ravel()
    priors[near] = np.maximum(priors[near], _NEIGHBOUR_PRIOR)
    is_offered = np.array([vocabulary.candidates[name].source != SAID for name in names], bool)
    priors[names] = np.maximum(priors[names], _SAID_PRIOR * is_offered)
    return vocabulary.with_priors(priors)
