"""What an LMM's replies say for each name, on the photos that it saw and on their classmates."""

from collections import Counter, defaultdict
from collections.abc import Mapping

import numpy as np
from scipy.sparse import csr_array, lil_array

from finename.labelling.default.sorting import Sorted
from finename.methods.evidence import membership
from finename.naming.parsing import Naming
from finename.naming.resolving import Resolver
from finename.naming.vocabulary import Vocabulary

# Log odds for a said name: in the whole folder, in its photo's class, and on that photo.
_IN_FOLDER, _IN_CLASS, _ON_PHOTO = 1.0, 1.5, 2.0
_NEIGHBOURS = 5


def weigh(
    namings: Mapping[int, Naming], before: Sorted, resolver: Resolver, least_fit: float | None
) -> tuple[Vocabulary, csr_array]:
    """The vocabulary with the said names in it, and the log odds (photos, names) for those."""
    photos, partition = before.evidence.photos, before.partition
    said = {}
    for photo, naming in sorted(namings.items()):
        likely = before.candidates[partition.names[partition.classes[photo]]]
        said[photo] = resolver.resolve(naming, photos[photo], likely.lineage[:2])
    vocabulary = resolver.vocabulary

    on_photos = lil_array((len(photos), len(vocabulary)), dtype=np.float32)
    votes: defaultdict[int, Counter[int]] = defaultdict(Counter)
    for photo, names in said.items():
        for rank, name in enumerate(names):
            on_photos[photo, name] = _ON_PHOTO / (1 + rank)
            votes[int(partition.classes[photo])][name] += 1 if rank else 2

    pooled = before.evidence.pooled(partition.classes)
    in_classes = lil_array((len(pooled), len(vocabulary)), dtype=np.float32)
    for each, counts in votes.items():
        worded = pooled.photos[each, : pooled.text_width] * vocabulary.logit_scale
        own = float(worded @ pooled.names.texts[partition.names[each]]) / vocabulary.logit_scale
        for name, half_votes in counts.items():
            # The encoder does not know every name. So where it has none of its own for a class, or
            # two replies agree, its doubts are set aside.
            overrules = (partition.unnamed[each] and half_votes >= 2) or half_votes >= 4
            doubt = max(own, least_fit or own) - float(worded @ vocabulary.vectors[name])
            in_classes[each, name] = _IN_CLASS * half_votes / 2 + overrules * max(doubt, 0)
    odds = membership(partition.classes) @ csr_array(in_classes) + csr_array(on_photos)
    every_name = sorted({name for names in said.values() for name in names})
    return _favouring(vocabulary, every_name), csr_array(odds)


def _favouring(vocabulary: Vocabulary, said: list[int]) -> Vocabulary:
    """A wrong reply is often a near miss, so a said name's neighbours are no longer rare either."""
    priors = np.array([candidate.prior for candidate in vocabulary.candidates])
    likeness = vocabulary.vectors[said] @ vocabulary.vectors.T
    count = min(_NEIGHBOURS, len(vocabulary) - 1)
    near = np.argpartition(-likeness, count, axis=1)[:, : count + 1].ravel()
    priors[near] = np.maximum(priors[near], -2)
    priors[said] = np.maximum(priors[said], 0) + _IN_FOLDER
    return vocabulary.with_priors(priors)
