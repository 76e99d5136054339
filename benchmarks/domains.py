"""Every set beside two oracles that know more: the true names, and the true number of classes."""

import numpy as np
from sklearn.cluster import KMeans

from benchmarks import table
from benchmarks.fitting import lexicon
from benchmarks.sightings import EVERY_SET, Sightings, sightings, synonyms, uneven_draw
from finename.arrays import Floats, unit
from finename.audit.truth import name_cosines
from finename.methods.space import balanced
from finename.metrics.matching import clustering_accuracy
from finename.naming.candidate import Candidate
from finename.progress import Progress

_DRAWS = 10


def main() -> None:
    table.header(
        *("", "cACC", "sACC", "True name", "Classes", "Zero-shot, true names"),
        *("k-means, true count", "Draws: cACC", "Draws: zero-shot"),
    )
    of_draws = []
    for name in EVERY_SET:
        photos = sightings(name)
        labels, count = photos.labels(photos.fit()), len(np.unique(photos.truth))
        cosines = name_cosines([c.name for c in labels.classes], photos.truth.tolist(), Progress())
        draws = [uneven_draw(photos, seed) for seed in range(_DRAWS)]
        of_draws.append(np.mean([(_cacc(each), _zero_shot(each)) for each in draws], axis=0))
        shares = photos.in_right_class(labels), cosines, photos.have_true_name(labels)
        table.row(
            *(name, *(float(100 * each.mean()) for each in shares)),
            f"{len(set(labels.ids.tolist()))} of {count}",
            *(_zero_shot(photos), _k_means(photos, count), *of_draws[-1].tolist()),
        )
    table.row("mean", *[""] * 6, *np.mean(of_draws, axis=0).tolist())


def _cacc(photos: Sightings) -> float:
    return float(100 * photos.in_right_class(photos.labels(photos.fit())).mean())


def _zero_shot(photos: Sightings) -> float:
    """The share of photos whose nearest true name is their own."""
    names, true = np.unique(photos.truth, return_inverse=True)
    texts: Floats = lexicon().embed([_kind(photos.name, each) for each in names.tolist()]).vectors
    nearest = (photos.looks[photos.of_photo, : texts.shape[1]] @ texts.T).argmax(axis=1)
    return float(100 * (nearest == true).mean())


def _kind(name: str, label: str) -> Candidate:
    """Worded as the lexicon would word it."""
    meanings = (label, *synonyms(name).get(label, ()))
    return next((kind for each in meanings for kind in lexicon().find(each)), Candidate(label))


def _k_means(photos: Sightings, count: int) -> float:
    width = lexicon().plain.vectors.shape[1]
    looks = unit(balanced(photos.looks - photos.looks.mean(axis=0), [width]))
    groups = KMeans(count, n_init=3, random_state=0).fit_predict(looks)
    return 100 * clustering_accuracy(groups[photos.of_photo], photos.truth)
