"""The two methods that are told something of the truth: its number of classes, or its names."""

from collections.abc import Sequence

import numpy as np
from sklearn.cluster import KMeans

from finename.arrays import Floats, unit
from finename.methods.findr import CoupledClassifier
from finename.methods.verdicts import Model
from finename.models.encoder import TextEncoder
from finename.naming.candidate import Candidate
from finename.naming.sentences import embed_names
from finename.progress import Progress

_MOST_RESTARTS = 10
_CENTRES_IN_ALL = 2000  # Ten restarts of iNaturalist's 10,000 classes would cost too much.


def k_means(discovery: Floats, class_count: int, seed: int) -> Model:
    """A photo goes to the centre with which it has the largest cosine."""
    restarts = min(_MOST_RESTARTS, max(1, _CENTRES_IN_ALL // class_count))
    clusters = KMeans(class_count, n_init=restarts, random_state=seed)
    return CoupledClassifier(unit(clusters.fit(discovery).cluster_centers_.astype(np.float32)))


def zero_shot(names: Sequence[str], encoder: TextEncoder, progress: Progress) -> Model:
    """With the same sentences as FiNDR's names get, so that only the names differ."""
    return CoupledClassifier(embed_names(encoder, list(map(Candidate, names)), progress))
